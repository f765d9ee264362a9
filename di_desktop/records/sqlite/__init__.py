"""What only the embedded SQLite archive needs: its file, pragmas, scrubbing, reserve and copies."""
