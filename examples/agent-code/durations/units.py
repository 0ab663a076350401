SECONDS_IN = {"seconds": 1, "minutes": 60}
