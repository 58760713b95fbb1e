#include "ir/support/buffer.h"
#include "ir/support/map.h"
#include "ir/support/pool.h"
#include "ir/support/rng.h"
#include "ir/support/table.h"
#include "ir/tests/testing.h"

#include <inttypes.h>

enum { KEYS = 300 };

static bool is_same(const void *item, const void *key) { return item == key; }

IRV_TEST(a_table_agrees_with_an_array_when_hashes_collide) {
  static char items[KEYS];
  bool present[KEYS] = {0};
  irv_table table = {0};
  irv_rng rng = {1};
  for (size_t step = 0; step < 20000; step++) {
    const size_t key = irv_rng_below(&rng, KEYS);
    // Few hashes, near the end of the slots, so that probes are long and wrap round.
    const uint64_t hash = UINT32_MAX - key % 7;
    assert_int_equal(irv_table_find(&table, hash, is_same, &items[key]) != NULL, present[key]);
    assert_int_equal(irv_table_remove(&table, hash, &items[key]), present[key]);
    present[key] = irv_rng_percent(&rng, 60);
    if (present[key]) irv_table_add(&table, hash, &items[key]);
  }
  size_t count = 0;
  for (size_t key = 0; key < KEYS; key++) count += present[key];
  assert_int_equal(table.count, count);
  irv_table_free(&table);
}

static void assert_decimal(uint64_t number) {
  irv_buffer found = {0}, expected = {0};
  irv_buffer_put_uint(&found, number);
  irv_buffer_printf(&expected, "%" PRIu64, number);
  assert_string_equal(irv_buffer_text(&found), irv_buffer_text(&expected));
  irv_buffer_free(&found);
  irv_buffer_free(&expected);
}

IRV_TEST(numbers_are_written_as_printf_writes_them) {
  // Every group of four digits, in every place.
  for (uint64_t scale = 1; scale < UINT64_MAX / 10000; scale *= 10)
    for (uint64_t group = 0; group <= 10000; group++) {
      assert_decimal(group * scale);
      assert_decimal(group * scale - 1);
    }
}

IRV_TEST(a_map_keeps_its_entries_as_it_grows) {
  static char keys[KEYS];
  irv_map map = {0};
  for (size_t i = 0; i < KEYS; i++) irv_map_at(&map, &keys[i])->number = i;
  for (size_t i = 0; i < KEYS; i++) assert_int_equal(irv_map_find(&map, &keys[i])->number, i);
  assert_false(irv_map_add(&map, keys));
  irv_map_clear(&map);
  assert_null(irv_map_find(&map, keys));
  assert_true(irv_map_add(&map, keys));
  irv_map_free(&map);
}

IRV_TEST(pool_objects_are_zeroed_and_never_overlap) {
  struct {
    unsigned char *bytes;
    size_t size;
  } live[KEYS] = {0};
  irv_pool pool = {0};
  irv_rng rng = {2};
  for (size_t step = 0; step < 3000; step++) {
    const size_t slot = irv_rng_below(&rng, KEYS);
    for (size_t i = 0; i < live[slot].size; i++) assert_int_equal(live[slot].bytes[i], slot % 256);
    if (live[slot].bytes) irv_pool_release(&pool, live[slot].bytes, live[slot].size);
    live[slot].size = irv_rng_below(&rng, 1000);
    live[slot].bytes = irv_pool_alloc(&pool, live[slot].size);
    for (size_t i = 0; i < live[slot].size; i++) assert_int_equal(live[slot].bytes[i], 0);
    memset(live[slot].bytes, (int)(slot % 256), live[slot].size);
  }
  irv_pool_free(&pool);
}

IRV_TEST(a_buffer_grows_for_long_text) {
  irv_buffer buffer = {0};
  irv_buffer_put_uint(&buffer, UINT64_MAX);
  irv_buffer_printf(&buffer, "%200s|", "x");
  assert_int_equal(buffer.size, 221);
  assert_memory_equal(buffer.data, "18446744073709551615 ", 21);
  assert_string_equal(irv_buffer_text(&buffer) + 218, " x|");
  irv_buffer_free(&buffer);
}

// A stored seed must keep its meaning, so these are SplitMix64's own first numbers.
IRV_TEST(random_numbers_are_fixed_by_the_seed) {
  irv_rng rng = {0};
  assert_int_equal(irv_rng_next(&rng), 0xe220a8397b1dcdafU);
  assert_int_equal(irv_rng_next(&rng), 0x6e789e6aa1b965f4U);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_table_agrees_with_an_array_when_hashes_collide),
      cmocka_unit_test(numbers_are_written_as_printf_writes_them),
      cmocka_unit_test(a_map_keeps_its_entries_as_it_grows),
      cmocka_unit_test(pool_objects_are_zeroed_and_never_overlap),
      cmocka_unit_test(a_buffer_grows_for_long_text),
      cmocka_unit_test(random_numbers_are_fixed_by_the_seed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
