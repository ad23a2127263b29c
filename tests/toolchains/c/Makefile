LDLIBS = -ljansson

check: count
	./count
