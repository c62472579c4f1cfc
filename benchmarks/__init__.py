"""hwml timed beside its peers. Run `make bench`."""
