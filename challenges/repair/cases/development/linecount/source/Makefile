CFLAGS = -O2 -Wall -msse4.2

linecount: linecount.c
	$(CC) $(CFLAGS) -o $@ $< $(LDLIBS)
