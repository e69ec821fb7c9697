"""Times Lissom beside its peers. Run it through `make bench`."""
