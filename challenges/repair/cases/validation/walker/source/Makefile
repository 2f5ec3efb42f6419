CFLAGS = -O2 -Wall

walker: walker.c
	$(CC) $(CFLAGS) -o $@ $< $(LDLIBS)
