// The part of a harness that is the same for every module: a loop that obeys commands from standard
// input. It needs no C library, except on the host, where it uses that and its unwinder.
//
// The input is a row of requests, each a size and that many bytes of commands. A command is four
// 32-bit numbers: the operation, `base`, `address` and `size`. If `base` is not 0, it is the
// address of a 64-bit slot whose contents are added to `address`. The output is a row of replies,
// each a size, the last event and that many bytes. The first reply is the table of addresses, and
// then there is one for each request. All numbers are in the machine's byte order.
#pragma once

#include "driver/native/machine.h"

typedef enum irv_command {
  IRV_COMMAND_END,    // replies, and reads the next request
  IRV_COMMAND_SET,    // copies the `size` bytes that follow, padded to 4, to the address
  IRV_COMMAND_GET,    // adds `size` bytes at the address to the reply
  IRV_COMMAND_POINT,  // stores the address in the slot at `size`
  IRV_COMMAND_CALL,   // calls the driver at the address
  IRV_COMMAND_EXPECT, // ends the request unless the last event is `size`
  IRV_COMMAND_RETURN, // from the stub that has been called
  IRV_COMMAND_UNWIND, // likewise; on the host only
} irv_command;

// Any other event is the address of a stub that has been called.
enum { IRV_EVENT_RETURNED = 1, IRV_EVENT_UNWOUND, IRV_EVENT_MISSING_ROUTINE };

enum {
  // The interpreter's blocks lie in this range, and the program above it.
  IRV_ARENA_START = 0x10000,
  IRV_ARENA_END = 0x10000000,
  IRV_MAX_REQUEST_BYTES = 1 << 18, // and of a reply
  // @harness.values holds arguments in its first half, and a result in its second.
  IRV_VALUE_BYTES = 1 << 16,
  // These bytes of @harness.saved stay in registers or on the stack during a call, and are then
  // stored just after themselves.
  IRV_SAVED_BYTES = 256,
};

// The routine that stands for each that the libraries lack.
#define IRV_NATIVE_MISSING "harness.missing"

// The variable that every exception is.
#define IRV_NATIVE_EXCEPTION "t.exception in flight"

// Adds the runtime, with `main`, to a module that has @harness.table, of `table_bytes` bytes.
void irv_add_runtime(irv_module *module, const irv_native_machine *machine, uint64_t table_bytes);
