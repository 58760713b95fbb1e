#include "driver/native/machine.h"

#include <string.h>
#include <sys/utsname.h>

#define POWER_CALL "sc", "={r3},{r0},{r3},{r4},{r5}", 3, 4, 1
#define MIPS_CALL "syscall", "={$2},{$2},{$4},{$5},{$6}"

// clang-format off
static const irv_native_machine machines[] = {
    {" x86_64 x86-64 amd64 ", "x86_64-unknown-linux-gnu", {"qemu-x86_64", "-cpu", "max"},
     "syscall", "={rax},{rax},{rdi},{rsi},{rdx}", 0, 1, 60, NULL, IRV_TARGET_X86_64},
    {" i686 i586 i486 i386 x86 ", "i686-unknown-linux-gnu", {"qemu-i386", "-cpu", "max"},
     "int $$0x80", "={eax},{eax},{ebx},{ecx},{edx}", 3, 4, 1, NULL,
     IRV_TARGET_I686, .has_x87 = true, .emulator_fault = IRV_EMULATOR_MASKED_LOAD},
    {" aarch64 arm64 ", "aarch64-unknown-linux-gnu", {"qemu-aarch64", "-cpu", "max"},
     "svc #0", "={x0},{x8},{x0},{x1},{x2}", 63, 64, 93, NULL, IRV_TARGET_AARCH64,
     "max,sve-default-vector-length=", 8, 128, 2048, 128},
    {" armv7 armv7a armv7l armv8 armv8a arm ", "armv7-unknown-linux-gnueabihf",
     {"qemu-arm", "-cpu", "max"},
     "svc #0", "={r0},{r7},{r0},{r1},{r2}", 3, 4, 1, "-mattr=+hwdiv-arm,+vfp4"},
    {" riscv64 ", "riscv64-unknown-linux-gnu", {"qemu-riscv64"},
     "ecall", "={x10},{x17},{x10},{x11},{x12}", 63, 64, 93, "-mattr=+m,+a,+f,+d,+c",
     IRV_TARGET_RISCV64, "rv64,Zfh=true,v=true,vext_spec=v1.0,vlen=", 1, 128, 1024, 64},
    {" riscv32 ", "riscv32-unknown-linux-gnu", {"qemu-riscv32"},
     "ecall", "={x10},{x17},{x10},{x11},{x12}", 63, 64, 93, "-mattr=+m,+a,+f,+d,+c",
     IRV_TARGET_NONE, "rv32,Zfh=true,v=true,vext_spec=v1.0,vlen=", 1, 128, 1024, 64},
    {" powerpc64le ppc64le ", "powerpc64le-unknown-linux-gnu", {"qemu-ppc64le", "-cpu", "power10"},
     POWER_CALL, .emulator_fault = IRV_EMULATOR_VECTOR_CONVERSION},
    // lld does not link the older ABI.
    {" powerpc64 ppc64 ", "powerpc64-unknown-linux-gnu", {"qemu-ppc64", "-cpu", "power10"},
     POWER_CALL, "-target-abi=elfv2", IRV_TARGET_POWERPC64,
     .emulator_fault = IRV_EMULATOR_VECTOR_CONVERSION},
    {" powerpc ppc32 ppc ", "powerpc-unknown-linux-gnu", {"qemu-ppc", "-cpu", "7457"}, POWER_CALL},
    // The older encoding of NaNs is not the LangRef's.
    {" mipsel ", "mipsel-unknown-linux-gnu", {"qemu-mipsel", "-cpu", "P5600"},
     MIPS_CALL, 4003, 4004, 4001, "-mattr=+mips32r2,+fp64,+nan2008"},
    {" mips ", "mips-unknown-linux-gnu", {"qemu-mips", "-cpu", "P5600"},
     MIPS_CALL, 4003, 4004, 4001, "-mattr=+mips32r2,+fp64,+nan2008"},
    {" s390x systemz ", "s390x-unknown-linux-gnu", {"qemu-s390x", "-cpu", "max"},
     "svc 0", "={r2},{r1},{r2},{r3},{r4}", 3, 4, 1, .ignores_byval = true,
     .emulator_fault = IRV_EMULATOR_WIDENED_PRODUCT},
};
// clang-format on

// Says whether the rest of a triple means Linux's usual ABI, or names no system.
static bool is_plain_linux(const char *rest) {
  return (!*rest || !strcmp(rest, "--") || strstr(rest, "linux")) && !strstr(rest, "32");
}

const irv_native_machine *irv_native_machine_of(const char *triple) {
  struct utsname host;
  if (!triple) triple = uname(&host) == 0 ? host.machine : "";
  const size_t size = strcspn(triple, "-");
  const size_t sizes[] = {size, strlen(triple)};
  for (size_t i = 0; i < IRV_COUNT_OF(machines); i++) {
    for (const char *name = machines[i].architectures + 1; *name; name += strcspn(name, " ") + 1)
      for (size_t j = 0; j < IRV_COUNT_OF(sizes); j++)
        if (strcspn(name, " ") == sizes[j] && !strncmp(name, triple, sizes[j]) &&
            is_plain_linux(triple + sizes[j]))
          return &machines[i];
  }
  return NULL;
}

bool irv_native_is_host(const irv_native_machine *machine) {
  return machine == irv_native_machine_of(NULL);
}
