"""Heights, their percentiles and the adult height."""
