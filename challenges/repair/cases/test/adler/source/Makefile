CFLAGS = -O2 -Wall

adler: adler.c
	$(CC) $(CFLAGS) -o $@ $< $(LDLIBS)
