#include "driver/lit/commands.h"

#include <ctype.h>

typedef struct splitter {
  const char *at;
  irv_shell_commands *commands;
  IRV_VEC(size_t) subshells; // the first command of each open one
  const char *problem;
} splitter;

static void read_quoted(splitter *s, irv_buffer *word) {
  const char quote = *s->at++;
  for (; *s->at && *s->at != quote; s->at++) {
    if (quote == '"' && *s->at == '\\' && s->at[1] && strchr("\"\\$", s->at[1])) s->at++;
    irv_buffer_putc(word, *s->at);
  }
  if (*s->at)
    s->at++;
  else
    s->problem = "a quote is not closed";
}

// lit lets a word hold parentheses, as in -passes=loop(licm). Only an unmatched one ends a
// subshell.
static char *read_word(splitter *s) {
  irv_buffer word = {0};
  for (int open = 0; *s->at && !isspace((unsigned char)*s->at) && !strchr("|&;<>", *s->at);) {
    if (*s->at == ')' && !open && s->subshells.count) break;
    if (*s->at == '\'' || *s->at == '"') {
      read_quoted(s, &word);
      continue;
    }
    open += (*s->at == '(') - (*s->at == ')');
    if (*s->at == '\\' && s->at[1]) s->at++;
    irv_buffer_putc(&word, *s->at++);
  }
  return irv_buffer_take(&word);
}

// Reads a redirection, if one comes next: "<", ">", ">>", "2>", "2>&1" or "&>".
static bool read_redirection(splitter *s, irv_shell_command *command) {
  const char *sign = s->at + (*s->at == '&' ? 1 : strspn(s->at, "0123456789"));
  if (*sign != '<' && *sign != '>') return false;
  const bool is_input = *sign == '<', appends = sign[1] == '>', copies = sign[1] == '&';
  const bool is_standard =
      sign == s->at || *s->at == '&' || (sign == s->at + 1 && *s->at == (is_input ? '0' : '1'));
  s->at = sign + 1 + (appends || copies);
  s->at += strspn(s->at, " \t");
  char *file = read_word(s);
  if (!*file) s->problem = "a redirection names no file";
  if (!is_standard) {
    free(file);
    return true;
  }
  char **slot = is_input ? &command->input : &command->output;
  free(*slot);
  *slot = file;
  command->shares_output |= appends;
  return true;
}

const char *irv_shell_commands_split(const char *line, irv_shell_commands *commands) {
  splitter s = {line, commands};
  IRV_PUSH(*commands, (irv_shell_command){0});
  while (*s.at && !s.problem) {
    irv_shell_command *command = &IRV_LAST(*commands);
    if (isspace((unsigned char)*s.at)) {
      s.at++;
    } else if (*s.at == '(' && !command->words.count) {
      IRV_PUSH(s.subshells, commands->count);
      s.at++;
    } else if (*s.at == ')' && s.subshells.count) {
      command->shares_output |= IRV_POP(s.subshells) != commands->count;
      s.at++;
    } else if (read_redirection(&s, command)) {
      continue;
    } else if (strchr("|&;", *s.at)) {
      const bool is_pipe = *s.at == '|' && s.at[1] != '|';
      s.at += strspn(s.at, "|&;");
      IRV_PUSH(*commands, (irv_shell_command){.reads_pipe = is_pipe});
    } else {
      IRV_PUSH(command->words, read_word(&s));
    }
  }
  if (s.subshells.count && !s.problem) s.problem = "a parenthesis is not closed";
  IRV_VEC_FREE(s.subshells);
  return s.problem;
}

void irv_shell_commands_free(irv_shell_commands *commands) {
  for (size_t i = 0; i < commands->count; i++) {
    irv_paths_free(&commands->items[i].words);
    free(commands->items[i].input);
    free(commands->items[i].output);
  }
  IRV_VEC_FREE(*commands);
}
