#include "oracle/model/library.h"

#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/core/layout.h"
#include "ir/core/module.h"
#include "ir/support/alloc.h"
#include "ir/support/hash.h"
#include "oracle/model/empty_function.h"

#include <string.h>

#define NONE IRV_EFFECTS_NONE
#define ANY IRV_EFFECTS_ANY
#define READS IRV_EFFECTS_READ
#define ARG_READ IRV_EFFECTS_AT(IRV_MEMORY_ARGUMENT, IRV_ACCESS_READ)
#define ARG_WRITE IRV_EFFECTS_AT(IRV_MEMORY_ARGUMENT, IRV_ACCESS_WRITE)
#define ARG (ARG_READ | ARG_WRITE)
#define HEAP IRV_EFFECTS_AT(IRV_MEMORY_INACCESSIBLE, IRV_ACCESS_READ_WRITE)
#define ERRNO IRV_EFFECTS_AT(IRV_MEMORY_ERRNO, IRV_ACCESS_WRITE)

enum {
  FOLDS = IRV_LIBRARY_REWRITTEN,
  THROWS = IRV_LIBRARY_MAY_THROW,
  HANGS = IRV_LIBRARY_MAY_HANG,
  FREES = IRV_LIBRARY_MAY_FREE,
  ENDS = IRV_LIBRARY_NEVER_RETURNS,
  WILD = THROWS | HANGS | FREES,
};

#define MEANS(meaning) FOLDS, IRV_LIBRARY_##meaning
#define PRINTS(meaning) ANY, FOLDS | HANGS, IRV_LIBRARY_##meaning
#define CHECKED(meaning) ANY, FOLDS | HANGS | IRV_LIBRARY_CHECKS_SIZE, IRV_LIBRARY_##meaning
#define ALLOCATES(traits) FOLDS | (traits), IRV_LIBRARY_ALLOCATOR
#define LIKE(intrinsic) FOLDS, IRV_LIBRARY_ARITHMETIC, IRV_INTRINSIC_##intrinsic

static const irv_library_function functions[] = {
    {"malloc", "AS", HEAP, ALLOCATES(0)},
    {"calloc", "ANS", HEAP, ALLOCATES(IRV_LIBRARY_ZEROES)},
    {"aligned_alloc memalign", "ALS", HEAP, ALLOCATES(0)},
    {"realloc", "AFS", ARG | HEAP, ALLOCATES(FREES)},
    {"free", "vF", ARG | HEAP, ALLOCATES(FREES)},
    {"_Znwm _Znam _Znwj _Znaj", "AS", ANY, ALLOCATES(WILD)},
    {"_ZnwmSt11align_val_t _ZnamSt11align_val_t", "ASL", ANY, ALLOCATES(WILD)},
    {"_ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t", "ASp", ANY, ALLOCATES(HANGS | FREES)},
    {"_ZdlPv _ZdaPv", "vF", ANY, ALLOCATES(WILD)},
    {"_ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj", "vFS", ANY, ALLOCATES(WILD)},
    {"_ZdlPvSt11align_val_t _ZdaPvSt11align_val_t", "vFL", ANY, ALLOCATES(WILD)},
    {"_ZdlPvmSt11align_val_t _ZdaPvmSt11align_val_t", "vFSL", ANY, ALLOCATES(WILD)},
    {"valloc pvalloc", "Az", HEAP, FOLDS},
    {"reallocarray", "Aczz", ARG | HEAP, FOLDS | FREES},
    {"strdup __strdup", "Ar", ARG | HEAP, MEANS(STRDUP)},
    {"strndup __strndup", "Arz", ARG | HEAP, MEANS(STRDUP)},

    {"memcpy", "p=rz", ARG, MEANS(MEMCPY)},
    {"mempcpy", "pWrz", ARG, MEANS(MEMPCPY)},
    {"memmove", "p=rz", ARG, MEANS(MEMMOVE)},
    {"memset", "pWiz", ARG, MEANS(MEMSET)},
    {"memcmp", "iccz", ARG_READ, MEANS(MEMCMP)},
    {"bcmp", "iccz", ARG_READ, MEANS(BCMP)},
    {"memchr", "ppiz", ARG_READ, MEANS(MEMCHR)},
    {"memrchr", "ppiz", ARG_READ, MEANS(MEMRCHR)},
    {"strlen", "zc", ARG_READ, MEANS(STRLEN)},
    {"strnlen", "zcz", ARG_READ, MEANS(STRLEN)},
    {"strcmp", "icc", ARG_READ, MEANS(STRCMP)},
    {"strncmp", "iccz", ARG_READ, MEANS(STRCMP)},
    {"strchr", "ppi", ARG_READ, MEANS(STRCHR)},
    {"strrchr", "ppi", ARG_READ, MEANS(STRRCHR)},
    {"strcpy", "p=r", ARG, MEANS(STRCPY)},
    {"strncpy", "p=rz", ARG, MEANS(STRCPY)},
    {"stpcpy", "pWr", ARG, MEANS(STPCPY)},
    {"stpncpy", "pWrz", ARG, MEANS(STPCPY)},
    {"strcat", "p=r", ARG, MEANS(STRCAT)},
    {"strncat", "p=rz", ARG, MEANS(STRCAT)},
    {"__memcpy_chk", "pppzz", CHECKED(MEMCPY)},
    {"__mempcpy_chk", "pppzz", CHECKED(MEMPCPY)},
    {"__memmove_chk", "pppzz", CHECKED(MEMMOVE)},
    {"__memset_chk", "ppizz", CHECKED(MEMSET)},
    {"__strcpy_chk", "pppz", CHECKED(STRCPY)},
    {"__strncpy_chk", "pppzz", CHECKED(STRCPY)},
    {"__stpcpy_chk", "pppz", CHECKED(STPCPY)},
    {"__stpncpy_chk", "pppzz", CHECKED(STPCPY)},
    {"memccpy", "pWriz", ARG, MEANS(MEMCCPY)},
    {"bzero", "vwz", ARG, MEANS(BZERO)},
    {"bcopy", "vrwz", ARG, MEANS(BCOPY)},
    {"wcslen nan nanf nanl", "?c", ARG_READ, FOLDS},
    {"strspn", "zcc", ARG_READ, MEANS(STRSPN)},
    {"strcspn", "zcc", ARG_READ, MEANS(STRCSPN)},
    {"strpbrk", "ppc", ARG_READ, MEANS(STRCSPN)},
    {"strstr", "ppc", ARG_READ, MEANS(STRSTR)},
    {"atoi atol atoll", "nc", READS, MEANS(STRTOL)},
    {"atof", "?c", READS, FOLDS},
    {"strcasecmp strcoll", "icc", READS},
    {"strncasecmp", "iccz", READS},
    {"strtol strtoll", "nRci", ANY, MEANS(STRTOL)},
    {"strtoul strtoull", "nRci", ANY, MEANS(STRTOUL)},
    {"strtod strtof strtold", "?Rc", ANY},
    {"strtok", "ppr", ANY},
    {"strtok_r __strtok_r", "pprp", ANY},
    {"strxfrm", "zcrz", ANY},
    {"ffs ffsl ffsll", "in", NONE, MEANS(FFS)},
    {"fls flsl flsll", "in", NONE, MEANS(FLS)},
    {"isdigit", "is", ANY, MEANS(ISDIGIT)},
    {"isascii", "is", ANY, MEANS(ISASCII)},
    {"toascii", "is", NONE, MEANS(TOASCII)},
    {"abs labs llabs", "ns", NONE, LIKE(ABS)},
    {"htonl htons ntohl ntohs", "ns", NONE, HANGS},

    {"printf", "ir.", PRINTS(PRINTF)},
    {"fprintf", "icr.", PRINTS(FPRINTF)},
    {"sprintf", "iwr.", PRINTS(SPRINTF)},
    {"snprintf", "iwzr.", PRINTS(SPRINTF)},
    {"puts", "ir", PRINTS(PUTS)},
    {"fputs fputs_unlocked", "irc", PRINTS(PUTS)},
    {"putchar putchar_unlocked", "ii", PRINTS(PUTCHAR)},
    {"fputc putc fputc_unlocked putc_unlocked _IO_putc", "iic", PRINTS(PUTCHAR)},
    {"fwrite fwrite_unlocked", "nrnnc", PRINTS(FWRITE)},
    {"exit", "vi", ANY, THROWS | HANGS | ENDS, IRV_LIBRARY_EXIT},
    {"abort", "v", ANY, HANGS | ENDS, IRV_LIBRARY_EXIT},
    {"_ZSt9terminatev", "v", ANY, THROWS | HANGS | ENDS},
    {"__cxa_throw", "vppp", ANY, THROWS | HANGS | ENDS},
    {"execl execle execlp", "ipp.", ANY, THROWS | HANGS},
    {"execv execvp", "ipp", ANY, THROWS | HANGS},
    {"execve execvpe execvP", "ippp", ANY, THROWS | HANGS},
    {"__errno_location __error", "p", NONE, 0, IRV_LIBRARY_ERRNO_LOCATION},
    {"getchar getchar_unlocked", "i", ANY, HANGS},
    {"clearerr closedir ctermid fclose feof fflush fgetc fgetc_unlocked fileno flockfile ftell "
     "ftello ftello64 ftrylockfile funlockfile getc getc_unlocked _IO_getc pclose rewind times "
     "uname",
     "?c", ANY, HANGS},
    {"mktime", "?c", ANY},
    {"getenv ferror", "?c", READS, HANGS},
    {"getpwnam perror remove rmdir unlink unsetenv", "?r", ANY, HANGS},
    {"access chmod mkdir", "?r?", ANY, HANGS},
    {"chown lchown", "?r??", ANY, HANGS},
    {"rename utime utimes", "?rr", ANY, HANGS},
    {"stat stat64 lstat lstat64 statvfs statvfs64", "?rc", ANY, HANGS},
    {"fstat fstat64 fstatvfs fstatvfs64 getitimer ungetc", "?nc", ANY, HANGS},
    {"setitimer", "?nrc", ANY},
    {"fgetpos gettimeofday", "?cc", ANY, HANGS},
    {"fsetpos setbuf", "?cp", ANY, HANGS},
    {"setvbuf", "?cpnn", ANY, HANGS},
    {"fseek fseeko fseeko64", "?cnn", ANY, HANGS},
    {"getlogin_r", "?cn", ANY, HANGS},
    {"fopen fopen64 popen", "Arr", ANY, HANGS},
    {"fdopen", "Anr", ANY, HANGS},
    {"opendir", "Ar", ANY, HANGS},
    {"tmpfile tmpfile64", "A", ANY, HANGS},
    {"fread fread_unlocked", "nwnnc", ANY, HANGS},
    {"fgets fgets_unlocked", "pWnc", ANY, HANGS},
    {"realpath vprintf vscanf", "?rp", ANY, HANGS},
    {"readlink", "?rcn", ANY, HANGS},
    {"scanf __isoc99_scanf", "ir.", ANY, HANGS},
    {"sscanf __isoc99_sscanf", "irr.", ANY, HANGS},
    {"fscanf", "icr.", ANY, HANGS},
    {"vfprintf vfscanf vsprintf", "icrp", ANY, HANGS},
    {"vsnprintf", "iczrp", ANY, HANGS},
    {"vsscanf", "irrp", ANY, HANGS},
    {"system", "ir", ANY, THROWS | HANGS},
    {"open open64", "iri.", ANY, THROWS | HANGS},
    {"read", "nncn", ANY, THROWS | HANGS},
    {"write", "nnrn", ANY, THROWS | HANGS},
    {"pread", "nncnn", ANY, THROWS | HANGS},
    {"pwrite", "nnrnn", ANY, THROWS | HANGS},
    {"qsort", "vpzzc", ANY, THROWS | HANGS},
    {"posix_memalign", "ipzz", ANY, THROWS | HANGS},
    {"fork", "n", ANY, THROWS | HANGS},
    {"_Exit __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort", "??", ANY, THROWS | HANGS},
    {"atexit", "ip", ANY, THROWS | HANGS},
    {"__cxa_atexit", "ippp", ANY, THROWS | HANGS},

    {"fabs", "fs", NONE, LIKE(FABS)},
    {"floor", "fs", NONE, LIKE(FLOOR)},
    {"ceil", "fs", NONE, LIKE(CEIL)},
    {"trunc", "fs", NONE, LIKE(TRUNC)},
    {"rint", "fs", NONE, LIKE(RINT)},
    {"nearbyint", "fs", NONE, LIKE(NEARBYINT)},
    {"round", "fs", NONE, LIKE(ROUND)},
    {"roundeven", "fs", NONE, LIKE(ROUNDEVEN)},
    {"copysign", "fss", NONE, LIKE(COPYSIGN)},
    {"fmin", "fss", NONE, LIKE(MINNUM)},
    {"fmax", "fss", NONE, LIKE(MAXNUM)},
    {"fmod", "fss", ERRNO, MEANS(ARITHMETIC)},
    {"fma", "fsss", ERRNO, LIKE(FMA)},
    {"ldexp", "fsi", ERRNO, LIKE(LDEXP)},
    {"pow", "fss", ERRNO, LIKE(POW)},
    {"atan2", "fss", ERRNO, LIKE(ATAN2)},
    {"sqrt", "fs", ERRNO, LIKE(SQRT)},
    {"sin", "fs", ERRNO, LIKE(SIN)},
    {"cos", "fs", ERRNO, LIKE(COS)},
    {"tan", "fs", ERRNO, LIKE(TAN)},
    {"asin", "fs", ERRNO, LIKE(ASIN)},
    {"acos", "fs", ERRNO, LIKE(ACOS)},
    {"atan", "fs", ERRNO, LIKE(ATAN)},
    {"sinh", "fs", ERRNO, LIKE(SINH)},
    {"cosh", "fs", ERRNO, LIKE(COSH)},
    {"tanh", "fs", ERRNO, LIKE(TANH)},
    {"exp", "fs", ERRNO, LIKE(EXP)},
    {"exp2", "fs", ERRNO, LIKE(EXP2)},
    {"exp10", "fs", ERRNO, LIKE(EXP10)},
    {"log", "fs", ERRNO, LIKE(LOG)},
    {"log2", "fs", ERRNO, LIKE(LOG2)},
    {"log10", "fs", ERRNO, LIKE(LOG10)},
    {"cbrt", "fs", NONE, FOLDS},
    {"fmaximum_num fminimum_num", "fss", NONE, FOLDS},
    {"acosh asinh atanh erf expm1 log1p logb tgamma", "fs", ERRNO, FOLDS},
    {"fdim hypot nextafter remainder", "fss", ERRNO, FOLDS},
    {"nexttoward scalbln scalbn", "fs?", ERRNO, FOLDS},
    {"ilogb ilogbf ilogbl", "i?", ERRNO, FOLDS},
    {"frexp modf", "fsc", ARG_WRITE, FOLDS},
    {"remquo", "fssw", ARG_WRITE | ERRNO, FOLDS},
    {"sincos sincosf sincosl", "v?ww", ARG_WRITE | ERRNO, FOLDS},
    // Objective-C
    {"objc_retain objc_retainAutoreleasedReturnValue objc_autorelease objc_autoreleaseReturnValue "
     "objc_retainAutorelease objc_retainAutoreleaseReturnValue",
     "p=", ANY, FOLDS | WILD},
};

// The rows of calls that are known by more than their callee's name, or by less.
static const irv_library_function name_only = {"", NULL, ANY, FOLDS | WILD};
static const irv_library_function not_builtin = {"", NULL, ANY, WILD};
static const irv_library_function no_effect = {"", NULL, ANY, WILD, IRV_LIBRARY_NO_EFFECT};
static const irv_library_function declared_allocator = {"", NULL, ANY, ALLOCATES(WILD)};

// LLVM knows these too, and other forms of new and delete, and the Objective-C and OpenMP runtimes.
static const char other_names[] =
    "cabs cabsf cabsl fiprintf gets iprintf memset_pattern4 memset_pattern8 memset_pattern16 "
    "reallocf siprintf strlcat strlcpy vec_calloc vec_free vec_malloc vec_realloc __atomic_load "
    "__atomic_store __nvvm_reflect";
static const char *const prefixes[] = {
    "_Zn",     "_Zd",      "??2",     "??3",     "??_U",     "??_V", "objc_",           "omp_",
    "__kmpc_", "__small_", "__sinpi", "__cospi", "__sincos", "\1",   "__size_returning"};
static const char *const suffixes[] = {"_chk", "_finite"};

static bool lists(const char *list, const char *name, size_t size) {
  for (const char *word = list; *word;) {
    const size_t length = strcspn(word, " ");
    if (length == size && !memcmp(word, name, size)) return true;
    word += length + (word[length] == ' ');
  }
  return false;
}

static const irv_library_function *row_named(const irv_symbol *name) {
  if (!name || name->size < 3) return NULL;
  const bool is_mangled = irv_symbol_starts_with(name, "_Z") || irv_symbol_starts_with(name, "_R");
  if (is_mangled && name->data[2] != 'n' && name->data[2] != 'd' &&
      !irv_symbol_is(name, "_ZSt9terminatev"))
    return NULL;
  const char last = name->data[name->size - 1];
  for (const irv_library_function *row = functions; row < functions + IRV_COUNT_OF(functions);
       row++)
    if (lists(row->names, name->data, name->size) ||
        (row->signature[0] == 'f' && (last == 'f' || last == 'l') &&
         lists(row->names, name->data, name->size - 1)))
      return row;
  for (size_t i = 0; i < IRV_COUNT_OF(prefixes); i++)
    if (irv_symbol_starts_with(name, prefixes[i])) return &name_only;
  for (size_t i = 0; irv_symbol_starts_with(name, "__") && i < IRV_COUNT_OF(suffixes); i++)
    if (strstr(name->data, suffixes[i])) return &name_only;
  return lists(other_names, name->data, name->size) ? &name_only : NULL;
}

bool irv_is_library_name(const irv_symbol *name) { return row_named(name); }

static bool type_fits(char letter, const irv_type *type, const irv_function *function) {
  switch (letter) {
  case '?': return true;
  case 'v': return irv_type_is_void(type);
  case 'i': return irv_type_is_int(type) && (type->bits == 16 || type->bits == 32);
  case 'n': return irv_type_is_int(type) && type->bits >= 16 && type->bits <= 64;
  case 's': return type == irv_function_type(function)->element;
  case 'z':
  case 'S':
  case 'N':
  case 'L':
    return irv_type_is_int(type) &&
           type->bits == irv_layout_pointer(function->global.module->layout, 0)->index_bits;
  case 'f': return irv_type_is_float(type);
  default: return irv_type_is_pointer(type) && !type->address_space;
  }
}

static bool fits_row(const irv_library_function *row, const irv_function *function) {
  const irv_type *type = irv_function_type(function);
  const char *signature = row->signature;
  const size_t length = strlen(signature);
  const bool variadic = signature[length - 1] == '.';
  if (variadic != type->variadic || length - 1 - variadic != type->num_members) return false;
  for (size_t i = 0; i <= type->num_members; i++)
    if (!type_fits(signature[i], i ? type->members[i - 1] : type->element, function)) return false;
  if (signature[0] != 'f') return true;
  const irv_symbol *name = function->global.value.name;
  if (lists(row->names, name->data, name->size)) return type->element->kind == IRV_TYPE_DOUBLE;
  return name->data[name->size - 1] == 'f' ? type->element->kind == IRV_TYPE_FLOAT
                                           : type->element->kind >= IRV_TYPE_DOUBLE;
}

// Releases differ in how closely a prototype must fit, but none takes one whose result and
// parameter differ in type for that of `abs` or `fabs`.
static bool has_other_prototype(const irv_library_function *row, const irv_function *function) {
  const irv_type *type = irv_function_type(function);
  return row->signature && row->signature[1] == 's' && type->num_members &&
         type->members[0] != type->element;
}

static bool is_nobuiltin(const irv_inst *call) {
  return irv_call_has_attr(call, IRV_ATTR_NOBUILTIN) && !irv_call_has_attr(call, IRV_ATTR_BUILTIN);
}

const irv_library_function *irv_library_function_of(const irv_inst *call) {
  const irv_function *callee = irv_call_function(call);
  if (!callee || callee->intrinsic || irv_global_is_local(&callee->global)) return NULL;
  const irv_library_function *row = row_named(callee->global.value.name);
  // LLVM still infers attributes for the declaration, unless that is `nobuiltin` too.
  if (is_nobuiltin(call))
    return row && !irv_function_has_attr(callee, IRV_ATTR_NOBUILTIN) ? &not_builtin : NULL;
  if (row && irv_registers_nothing(call)) return &no_effect;
  if (row && row->signature && fits_row(row, callee)) {
    const bool writes_nothing =
        row->meaning == IRV_LIBRARY_FWRITE && (irv_const_is_null(irv_inst_operand(call, 1)) ||
                                               irv_const_is_null(irv_inst_operand(call, 2)));
    return writes_nothing ? &no_effect : row;
  }
  if (irv_call_has_attr(call, IRV_ATTR_ALLOCKIND)) return &declared_allocator;
  return row && !has_other_prototype(row, callee) ? &name_only : NULL;
}

bool irv_is_builtin_call(const irv_inst *call) {
  const irv_attr_set *caller =
      irv_attrs_of_function(irv_value_function(&call->value)->global.props.attrs);
  const irv_symbol *name = irv_call_callee(call)->name;
  if (!name || call->op.bundles || is_nobuiltin(call) ||
      irv_call_has_attr(call, IRV_ATTR_STRICTFP) || irv_attr_find_string(caller, "no-builtins"))
    return false;
  char *key = irv_format("no-builtin-%s", name->data);
  const bool is_off = irv_attr_find_string(caller, key);
  free(key);
  return !is_off;
}

// Adds an attribute unless the set has one of its kind.
static const irv_attr_set *with(irv_context *context, const irv_attr_set *set, irv_attr_kind kind) {
  return irv_attr_has(set, kind) ? set : irv_attr_set_add(context, set, (irv_attr){kind});
}

static const irv_attr_set *with_letter(irv_context *context, const irv_attr_set *set, char letter) {
  if (strchr("crwF", letter)) set = irv_attr_set_add(context, set, (irv_attr){IRV_ATTR_CAPTURES});
  if (strchr("rR", letter)) set = with(context, set, IRV_ATTR_READONLY);
  if (strchr("wW", letter)) set = with(context, set, IRV_ATTR_WRITEONLY);
  if (letter == '=') set = with(context, set, IRV_ATTR_RETURNED);
  if (letter == 'A') set = with(context, set, IRV_ATTR_NOALIAS);
  return set;
}

const irv_attr_list *irv_with_library_attrs(const irv_library_function *row,
                                            const irv_function *function,
                                            const irv_attr_list *attrs) {
  if (!row || !row->signature) return attrs;
  irv_context *context = function->global.module->context;
  const irv_attr_set *whole = irv_attrs_of_function(attrs);
  const irv_memory_effects effects = row->effects & irv_attr_effects(whole);
  if (effects != ANY)
    whole = irv_attr_set_add(context, whole, (irv_attr){IRV_ATTR_MEMORY, .number = effects});
  if (!(row->traits & THROWS))
    whole = with(context, with(context, whole, IRV_ATTR_NOUNWIND), IRV_ATTR_NOCALLBACK);
  if (!(row->traits & HANGS)) whole = with(context, whole, IRV_ATTR_WILLRETURN);
  if (!(row->traits & FREES)) whole = with(context, whole, IRV_ATTR_NOFREE);
  if (!(effects & ~(ARG | ERRNO))) whole = with(context, whole, IRV_ATTR_NOSYNC);
  if (row->traits & ENDS) whole = with(context, whole, IRV_ATTR_NORETURN);
  attrs = irv_attr_list_with(context, attrs, IRV_ON_FUNCTION, 0, whole);
  // What may reach the system gives nothing undefined, and must be given nothing undefined.
  const bool is_strict = row->effects & HEAP;
  for (size_t i = 0; i <= function->num_arguments; i++) {
    const irv_attr_set *set = i ? irv_attrs_of_parameter(attrs, i - 1) : irv_attrs_of_result(attrs);
    set = with_letter(context, set, row->signature[i]);
    // This much of a string is there, which lets a solver's model be run.
    if (i == 1 && row->meaning >= IRV_LIBRARY_STRSPN && row->meaning <= IRV_LIBRARY_STRDUP &&
        !strchr(row->signature + 1, 'z') && !irv_attr_has(set, IRV_ATTR_DEREFERENCEABLE))
      set = irv_attr_set_add(context, set, (irv_attr){IRV_ATTR_DEREFERENCEABLE, .number = 1});
    if (is_strict && (i || !irv_type_is_void(irv_function_type(function)->element)))
      set = with(context, set, IRV_ATTR_NOUNDEF);
    attrs = irv_attr_list_with(context, attrs, i ? IRV_ON_PARAMETER : IRV_ON_RESULT, i ? i - 1 : 0,
                               set);
  }
  return attrs;
}

static int place_of(const char *signature, char letter) {
  const char *found = strchr(signature + 1, letter);
  return found ? (int)(found - signature - 1) : IRV_NO_ARGUMENT;
}

static const irv_attr *function_attr(const irv_inst *call, irv_attr_kind kind) {
  const irv_attr *attr = irv_attr_find(irv_attrs_of_function(call->op.attrs), kind);
  const irv_attr_list *declared = irv_call_function(call)->global.props.attrs;
  return attr ? attr : irv_attr_find(irv_attrs_of_function(declared), kind);
}

static irv_allocator read_allocator_attrs(const irv_inst *call) {
  const irv_attr *size = function_attr(call, IRV_ATTR_ALLOCSIZE);
  irv_allocator it = {(unsigned)function_attr(call, IRV_ATTR_ALLOCKIND)->number, IRV_NO_ARGUMENT,
                      IRV_NO_ARGUMENT, IRV_NO_ARGUMENT, IRV_NO_ARGUMENT};
  for (uint32_t i = 0; i < irv_call_num_arguments(call); i++) {
    if (irv_call_argument_attr(call, i, IRV_ATTR_ALLOCPTR)) it.freed = (int)i;
    if (irv_call_argument_attr(call, i, IRV_ATTR_ALLOCALIGN)) it.align = (int)i;
    if (size && size->number >> 32 == i) it.size = (int)i;
    if (size && (uint32_t)size->number == i) it.count = (int)i;
  }
  const bool lacks_pointer =
      it.kind & (IRV_ALLOC_FREE | IRV_ALLOC_REALLOC) && it.freed == IRV_NO_ARGUMENT;
  const bool fits = it.kind & IRV_ALLOC_FREE ? irv_type_is_void(call->value.type)
                                             : size && irv_type_is_pointer(call->value.type);
  if (lacks_pointer || !fits) it.kind = 0;
  return it;
}

uint32_t irv_allocator_family(const char *name) {
  return (uint32_t)irv_hash_bytes(name, strlen(name)) | 1;
}

static uint32_t family_of(const irv_library_function *row, const irv_inst *call) {
  const char *name = "malloc";
  if (!strncmp(row->names, "_Z", 2))
    name = irv_call_callee(call)->name->data[3] == 'a' ? "_Znam" : "_Znwm";
  if (!row->signature) {
    const irv_attr *attr = irv_attr_find_string(
        irv_attrs_of_function(irv_call_function(call)->global.props.attrs), "alloc-family");
    name = attr && attr->text ? attr->text->data : "";
  }
  return irv_allocator_family(name);
}

static irv_allocator read_signature(const irv_library_function *row) {
  const char *signature = row->signature;

  irv_allocator it = {IRV_ALLOC_FREE, place_of(signature, 'S'), place_of(signature, 'N'),
                      place_of(signature, 'L'), place_of(signature, 'F')};
  if (signature[0] == 'v') return it;
  it.throws = row->traits & THROWS;
  it.kind = it.freed != IRV_NO_ARGUMENT
                ? IRV_ALLOC_REALLOC
                : IRV_ALLOC_ALLOC | (row->traits & IRV_LIBRARY_ZEROES ? IRV_ALLOC_ZEROED
                                                                      : IRV_ALLOC_UNINITIALIZED);
  return it;
}

irv_allocator irv_allocator_of(const irv_library_function *row, const irv_inst *call) {
  irv_allocator it = row->signature ? read_signature(row) : read_allocator_attrs(call);
  it.family = family_of(row, call);
  // Rust's deallocator is told the size again, after the pointer. No attribute says so.
  if (it.kind & IRV_ALLOC_FREE && it.family == irv_allocator_family("__rust_alloc") && !it.freed &&
      irv_call_num_arguments(call) == 3 && irv_type_is_int(irv_inst_operand(call, 1)->type))
    it.size = 1;
  return it;
}

static bool is_true_of_allocator(const irv_attr *attr, irv_allocator allocator) {
  if (attr->kind == IRV_ATTR_ALLOCKIND)
    return !(attr->number & ~(uint64_t)(allocator.kind | IRV_ALLOC_ALIGNED));
  const int first = (int)(attr->number >> 32), second = (int)(uint32_t)attr->number;
  return (first == allocator.size && second == allocator.count) ||
         (first == allocator.count && second == allocator.size);
}

const char *irv_invented_attribute(const irv_function *before, const irv_function *after) {
  static const irv_attr_kind kinds[] = {IRV_ATTR_SPECULATABLE, IRV_ATTR_ALLOCKIND,
                                        IRV_ATTR_ALLOCSIZE};
  const irv_library_function *row = row_named(after->global.value.name);
  if (row && !(row->signature && fits_row(row, after))) return NULL;
  for (size_t i = 0; i < IRV_COUNT_OF(kinds); i++) {
    const irv_attr *old =
        irv_attr_find(irv_attrs_of_function(before->global.props.attrs), kinds[i]);
    const irv_attr *attr =
        irv_attr_find(irv_attrs_of_function(after->global.props.attrs), kinds[i]);
    if (!attr || (old && irv_attr_equal(old, attr))) continue;
    const bool may_be_true = row && (kinds[i] == IRV_ATTR_SPECULATABLE ? !row->effects
                                     : row->meaning == IRV_LIBRARY_ALLOCATOR
                                         ? is_true_of_allocator(attr, read_signature(row))
                                         : row->signature[0] == 'A');
    if (!may_be_true) return irv_attr_kinds[kinds[i]].name;
  }
  return NULL;
}

bool irv_may_be_errno(const irv_global *global) {
  return !global || (global->value.name && strstr(global->value.name->data, "errno"));
}

const irv_attr_list *irv_attrs_through_pointer(const irv_inst *call, const irv_function *callee) {
  const irv_attr_list *attrs = callee->global.props.attrs;
  if (callee->first || irv_function_has_attr(callee, IRV_ATTR_NOBUILTIN) ||
      (call && is_nobuiltin(call)))
    return attrs;
  const irv_library_function *row = row_named(callee->global.value.name);
  return row && row->signature && fits_row(row, callee) ? irv_with_library_attrs(row, callee, attrs)
                                                        : attrs;
}
