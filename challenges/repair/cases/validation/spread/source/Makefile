CFLAGS = -O2 -Wall

spread: spread.c
	$(CC) $(CFLAGS) -o $@ $< $(LDLIBS)
