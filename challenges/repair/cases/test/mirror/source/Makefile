CFLAGS = -O2 -Wall -std=c11

mirror: mirror.c
	$(CC) $(CFLAGS) -o $@ $< $(LDLIBS)
