"""A department's own set-up: its checks and its CHN fits."""
