// The names of the runtime libraries' functions that LLVM knows.
#include "oracle/model/linkage.h"

#include <string.h>

// C++'s new and delete, reserved names, and the Objective-C and OpenMP runtimes.
static const char *const prefixes[] = {"_Zn", "_Zd",   "_ZSt9terminate", "??2",
                                       "??3", "??_U",  "??_V",           "_IO_",
                                       "__",  "objc_", "omp_",           "\1"};

// Each also has a form that ends in `f` and one in `l`.
static const char mathematics[] =
    " "
    "acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh erf exp exp10 exp2 "
    "expm1 fabs fdim floor fmax fmaximum_num fmin fminimum_num fmod frexp hypot ilogb ldexp log "
    "log10 log1p log2 logb modf nan nearbyint nextafter nexttoward pow remainder remquo rint "
    "round roundeven scalbln scalbn sin sincos sinh sqrt tan tanh tgamma trunc ";

static const char others[] =
    " "
    "_Exit abort abs access aligned_alloc atexit atof atoi atol atoll bcmp bcopy bzero calloc "
    "chmod chown clearerr closedir ctermid execl execle execlp execv execvP execve execvp "
    "execvpe exit fclose fdopen feof ferror fflush ffs ffsl ffsll fgetc fgetc_unlocked fgetpos "
    "fgets fgets_unlocked fileno fiprintf flockfile fls flsl flsll fopen fopen64 fork fprintf "
    "fputc fputc_unlocked fputs fputs_unlocked fread fread_unlocked free fscanf fseek fseeko "
    "fseeko64 fsetpos fstat fstat64 fstatvfs fstatvfs64 ftell ftello ftello64 ftrylockfile "
    "funlockfile fwrite fwrite_unlocked getc getc_unlocked getchar getchar_unlocked getenv "
    "getitimer getlogin_r getpwnam gets gettimeofday htonl htons iprintf isascii isdigit labs "
    "lchown llabs lstat lstat64 malloc memalign memccpy memchr memcmp memcpy memmove mempcpy "
    "memrchr memset memset_pattern16 memset_pattern4 memset_pattern8 mkdir mktime ntohl ntohs "
    "open open64 opendir pclose perror popen posix_memalign pread printf putc putc_unlocked "
    "putchar putchar_unlocked puts pvalloc pwrite qsort read readlink realloc reallocarray "
    "reallocf realpath remove rename rewind rmdir scanf setbuf setitimer setvbuf siprintf "
    "snprintf sprintf sscanf stat stat64 statvfs statvfs64 stpcpy stpncpy strcasecmp strcat "
    "strchr strcmp strcoll strcpy strcspn strdup strlcat strlcpy strlen strncasecmp strncat "
    "strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr strtod strtof strtok "
    "strtok_r strtol strtold strtoll strtoul strtoull strxfrm system times tmpfile tmpfile64 "
    "toascii uname ungetc unlink unsetenv utime utimes valloc vec_calloc vec_free vec_malloc "
    "vec_realloc vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf wcslen write ";

static bool lists(const char *list, const char *name, size_t size) {
  const char *end = list + strlen(list);
  for (const char *at = list; (at = memmem(at, (size_t)(end - at), name, size)); at++)
    if (at > list && at[-1] == ' ' && at[size] == ' ') return true;
  return false;
}

bool irv_is_library_name(const irv_symbol *name) {
  if (!name || name->size < 3) return false;
  for (size_t i = 0; i < IRV_COUNT_OF(prefixes); i++)
    if (irv_symbol_starts_with(name, prefixes[i])) return true;
  const char last = name->data[name->size - 1];
  return lists(others, name->data, name->size) || lists(mathematics, name->data, name->size) ||
         ((last == 'f' || last == 'l') && lists(mathematics, name->data, name->size - 1));
}
