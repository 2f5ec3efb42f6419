CFLAGS = -O2 -Wall

ruler: ruler.c
	$(CC) $(CFLAGS) -o $@ $< $(LDLIBS)
