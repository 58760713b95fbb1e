#include "driver/subject/vector_bits.h"

#include "oracle/lower/lower.h"

static const struct {
  const char *architecture, *option;
  uint32_t bits_a_vscale;
} options[] = {{"riscv", "riscv-v-vector-bits-", 64}, {"aarch64", "aarch64-sve-vector-bits-", 128}};

// Returns the vscale that the last argument `option` + `bound` states, or 0.
static uint32_t stated(const irv_subject *subject, size_t row, const char *bound) {
  char *prefix = irv_format("%s%s=", options[row].option, bound);
  long bits = 0;
  for (size_t i = 0; i < subject->spec.arguments.count; i++) {
    const char *word = subject->spec.arguments.items[i];
    word += strspn(word, "-");
    if (!strncmp(word, prefix, strlen(prefix))) bits = strtol(word + strlen(prefix), NULL, 10);
  }
  free(prefix);
  const bool is_valid = bits > 0 && bits <= 1 << 16 && !(bits & (bits - 1));
  return is_valid ? (uint32_t)bits / options[row].bits_a_vscale : 0;
}

void irv_state_vector_bits(const irv_subject *subject, irv_module *module) {
  for (size_t row = 0; row < IRV_COUNT_OF(options); row++) {
    if (!irv_symbol_starts_with(module->triple, options[row].architecture)) continue;
    const uint32_t least = stated(subject, row, "min"), most = stated(subject, row, "max");
    IRV_FOR_EACH_FUNCTION (function, module) {
      if (!(least || most) || !function->first ||
          irv_function_has_attr(function, IRV_ATTR_VSCALE_RANGE))
        continue;
      const uint32_t from = IRV_MAX(least, irv_vscale_range_of(function).least);
      if (most && most < from) continue;
      const irv_attr_list **attrs = &function->global.props.attrs;
      const irv_attr range = {IRV_ATTR_VSCALE_RANGE, .number = (uint64_t)from << 32 | most};
      *attrs = irv_attr_list_with(
          module->context, *attrs, IRV_ON_FUNCTION, 0,
          irv_attr_set_add(module->context, irv_attrs_of_function(*attrs), range));
    }
  }
}
