CFLAGS = -O2 -Wall

bitcount: bitcount.c
	$(CC) $(CFLAGS) -o $@ $< $(LDLIBS)
