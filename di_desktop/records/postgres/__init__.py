"""What only the shared PostgreSQL archive needs: its connections, roles, triggers and administration."""
