// The machines whose code can be run. Each is one row of the table in machine.c.
#pragma once

#include "generator/target.h"

// What qemu 7.2 computes wrongly on a machine.
typedef enum irv_emulator_fault {
  IRV_EMULATOR_RIGHT,
  IRV_EMULATOR_WIDENED_PRODUCT,   // mdebr
  IRV_EMULATOR_VECTOR_CONVERSION, // a NaN spoils the next lane of xvcvdpuxds and its kin
  IRV_EMULATOR_MASKED_LOAD,       // vmaskmov faults on a lane that is masked off
} irv_emulator_fault;

typedef struct irv_native_machine {
  const char *architectures; // how a triple or -march may start, each between spaces
  const char *triple;
  const char *emulator[3]; // qemu-user's program, and its options
  // Inline assembly for a Linux system call of three arguments, and the calls' numbers.
  const char *system_call, *constraints;
  unsigned read, write, exit;
  const char *llc_argument; // a default without which little would link or run; may be NULL
  irv_gen_target generator; // what campaigns generate for it
  // With scalable vectors: qemu's -cpu, before the register's length in the given units of bits;
  // and the lengths that it can have, in bits and as the unit of vscale.
  const char *vector_cpu;
  unsigned vector_cpu_unit, least_vector_bits, most_vector_bits, bits_a_vscale;
  bool has_x87;       // its calls pass floats through the x87, which by default computes them too
  bool ignores_byval; // its back end passes the pointer, and makes no copy
  irv_emulator_fault emulator_fault;
} irv_native_machine;

// Returns the machine of a triple or -march value, or NULL if its code cannot be run. For NULL,
// returns the host's.
const irv_native_machine *irv_native_machine_of(const char *triple);

// Says whether code for a machine runs directly, and has the system's libraries.
bool irv_native_is_host(const irv_native_machine *machine);
