"""What the plugin does once `--impl` is given."""
