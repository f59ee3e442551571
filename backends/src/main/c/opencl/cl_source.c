#include "cl_source.h"

static int is_of_word(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_';
}

static int is_space(char letter) { return letter > 0 && letter <= ' '; }

/* The end of that word if the text begins with it, and else 0. */
static const char *after_word(const char *text, const char *wanted) {
  while (*wanted && *text == *wanted) {
    text++, wanted++;
  }
  return *wanted || is_of_word(*text) ? 0 : text;
}

static const char *next_token(const char *at) {
  if (!is_of_word(*at)) {
    at += *at != 0;
  } else {
    while (is_of_word(*at)) {
      at++;
    }
  }
  while (is_space(*at)) {
    at++;
  }
  return at;
}

static void blank_comments(char *text) {
  while (*text) {
    if (text[0] != '/' || (text[1] != '/' && text[1] != '*')) {
      text++;
      continue;
    }
    int is_line = text[1] == '/';
    char *end = text + 2;
    while (*end && (is_line ? *end != '\n' : end[0] != '*' || end[1] != '/')) {
      end++;
    }
    /* Through a volatile pointer, as the compiler must not call a memset that Windows lacks here. */
    for (end += *end && !is_line ? 2 : 0; text < end; text++) {
      *(volatile char *)text = ' ';
    }
  }
}

/*
 * Takes the list from after its bracket. A directive in it leaves the positions unknown, and so
 * does a macro that stands for several parameters.
 */
static struct parameters read_list(const char *at, uint32_t all) {
  struct parameters found = {0, 0};
  uint32_t bit = 1;
  int is_const = 0;
  for (int depth = 1; *at && depth > 0 && bit; at = next_token(at)) {
    int is_decided = ((found.read_only | found.writable) & bit) != 0;
    if (*at == '#') {
      return (struct parameters){0, 0};
    }
    depth += (*at == '(') - (*at == ')');
    is_const |= after_word(at, "const") || after_word(at, "constant") || after_word(at, "__constant");
    if (depth == 1 && *at == ',') {
      bit <<= 1U;
      is_const = 0;
    } else if (depth == 1 && (*at == '*' || *at == '[') && !is_decided) {
      *(is_const ? &found.read_only : &found.writable) |= bit;
    }
  }
  return (bit | (bit - 1)) == all ? found : (struct parameters){0, 0};
}

struct parameters cl_parameters_of(const char *kernel, uint32_t all, char *source) {
  struct parameters found = {~0U, 0};
  int is_found = 0;
  int may_declare = 0;
  blank_comments(source);
  for (const char *at = source; *at; at = next_token(at)) {
    if (may_declare && after_word(at, kernel) && *next_token(at) == '(') {
      struct parameters one = read_list(next_token(next_token(at)), all);
      found = (struct parameters){found.read_only & one.read_only, found.writable | one.writable};
      is_found = 1;
    }
    /* An attribute may stand before the name. */
    may_declare = after_word(at, "void") || (at > source && at[0] == ')' && at[-1] == ')');
  }
  return is_found ? found : (struct parameters){0, 0};
}
