CFLAGS = -O2 -Wall

slugify: slugify.c
	$(CC) $(CFLAGS) -o $@ $< $(LDLIBS)
