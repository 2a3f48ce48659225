CFLAGS = -O3

scanner: main.o scanner.o log.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

main.o scanner.o log.o: scanner.h log.h

clean:
	rm -f scanner *.o

.PHONY: clean
