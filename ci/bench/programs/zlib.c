// Compresses and expands some text in several ways, a little at a time. For ci/bench/mutants.
#include <stdio.h>
#include <zlib.h>

enum { SIZE = 6000, ROOM = 2 * SIZE };

static unsigned char plain[SIZE], packed[ROOM], unpacked[ROOM];

static unsigned pack(int level, int window, int strategy) {
  z_stream stream = {.next_in = plain, .avail_in = SIZE, .next_out = packed, .avail_out = ROOM};
  deflateInit2(&stream, level, Z_DEFLATED, window, 8, strategy);
  printf("%d ", deflate(&stream, Z_FINISH));
  deflateEnd(&stream);
  return (unsigned)stream.total_out;
}

static void unpack(unsigned size, int window, unsigned step) {
  z_stream stream = {.next_in = packed, .avail_in = size, .next_out = unpacked};
  int status = inflateInit2(&stream, window);
  while (status == Z_OK && stream.total_out + step <= ROOM) {
    stream.avail_out = step;
    status = inflate(&stream, Z_NO_FLUSH);
  }
  printf("%d %lu %lx %s\n", status, stream.total_out,
         crc32(0, unpacked, (unsigned)stream.total_out), stream.msg ? stream.msg : "");
  inflateEnd(&stream);
}

int main(void) {
  for (unsigned i = 0; i < SIZE; i++)
    plain[i] = (unsigned char)(i % 900 < 500 ? "the quick brown fox "[i * (1 + i / 2000) % 20]
                                             : i * i >> 5);
  static const int levels[] = {0, 1, 6, 9}, windows[] = {15, 31, -10};
  for (int i = 0; i < 12; i++) {
    const unsigned size = pack(levels[i % 4], windows[i % 3], i > 7 ? i % 5 : 0);
    printf("%u %lx ", size, adler32(1, packed, size));
    unpack(size, windows[i % 3], i % 2 ? 37 : SIZE);
    packed[size / 2] ^= 0x5A;
    unpack(size, windows[i % 3], 1000);
  }
}
