CFLAGS = -O3 -mavx2 -Wall

caesar: caesar.c
	$(CC) $(CFLAGS) -o $@ $< $(LDLIBS)
