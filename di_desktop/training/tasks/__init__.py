"""What each network is shown, and what it is asked for."""
