// A driver that takes the JVM's signals as a compiler built on LLVM does, and ends the process if it is given one of
// the JVM's. Built with -DCOMPILER, it is the library that takes them; else the driver that is linked to one, or opens one.
#include <dlfcn.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef COMPILER

enum { PAGE = 4096, NOT_OURS = 99, PASSED_ON = 0x100000 };

static char *page;
static struct sigaction before[NSIG];
static volatile sig_atomic_t faults, reports;

static void on_signal(int number, siginfo_t *info, void *context) {
  if (number == SIGUSR1) {
    reports++;
  } else if (number == SIGSEGV && info->si_addr == page) {
    faults++;
    mprotect(page, PAGE, PROT_READ | PROT_WRITE);
  } else if (number == SIGSEGV && (size_t)info->si_addr == PASSED_ON) {
    before[number].sa_sigaction(number, info, context);
  } else {
    _exit(NOT_OURS);
  }
}

static void give_up(int number) { _exit(NOT_OURS + number); }

#ifdef IN_CONSTRUCTOR
__attribute__((constructor))
#endif
static void take_signals(void) {
  const int numbers[] = {SIGSEGV, SIGFPE, SIGUSR1, SIGUSR2};
  if (page) return;
  page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
    sigaction(numbers[i], &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO},
              &before[numbers[i]]);
  }
  (void)signal(SIGTERM, give_up);
}

// Raises one of each of its own signals. The digits are the faults and the reports so far.
int compile(void) {
  take_signals();
  mprotect(page, PAGE, PROT_NONE);
  *(volatile char *)page = 1;
  (void)raise(SIGUSR1);
  return 10 * faults + reports;
}

#else

#ifndef ENTRY
#define ENTRY clGetExtensionFunctionAddress
#endif

int compile(void);

// With another name, it is a library of the program's.
void *ENTRY(const char *name) {
  (void)name;
  return NULL;
}

int build(const char *compiler) {
  return compiler[0] ? ((int (*)(void))dlsym(dlopen(compiler, RTLD_NOW), "compile"))() : compile();
}

#endif
