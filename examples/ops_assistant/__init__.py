"""An operations assistant for a simulated fleet. Start reading at loop.py."""
