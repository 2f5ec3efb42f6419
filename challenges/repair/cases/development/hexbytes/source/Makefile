CFLAGS = -O2 -Wall -Wextra -Werror

hexbytes: hexbytes.c
	$(CC) $(CFLAGS) -o $@ $< $(LDLIBS)
