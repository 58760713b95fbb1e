// Parses, edits and prints some JSON. For ci/bench/mutants.
#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>

static void print(char *text) {
  puts(text ? text : "nothing");
  free(text);
}

int main(void) {
  static const char *const texts[] = {"{\"a\":[1,-2,3.25e3,true,null,{\"b\":"
                                      "\"x\\n\\u00e9\\ud83d\\ude00\"}],\"Key\":false,\"c\":0.5}",
                                      " [[],{},[[1.5,\"\\\"q\\\"\\t\"]], 4294967296] ",
                                      "{\"a\" 1}",
                                      "[1,",
                                      "tru",
                                      "\"\\x\""};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    cJSON *item = cJSON_Parse(texts[i]);
    printf("%d %s\n", cJSON_GetArraySize(item), item ? "" : cJSON_GetErrorPtr());
    cJSON *copy = cJSON_Duplicate(item, 1);
    printf("%d ", cJSON_Compare(item, copy, 1));
    if (cJSON_IsObject(item)) {
      cJSON_AddNumberToObject(item, "new", 7);
      cJSON_ReplaceItemInObject(item, "key", cJSON_CreateString("other"));
      cJSON_DeleteItemFromObjectCaseSensitive(item, "c");
    } else if (item) {
      cJSON_InsertItemInArray(item, 1, cJSON_CreateIntArray((const int[]){4, 5, 6}, 3));
      cJSON_DeleteItemFromArray(item, 2);
    }
    printf("%d\n", cJSON_Compare(item, copy, 0));
    print(cJSON_Print(item));
    print(cJSON_PrintUnformatted(copy));
    cJSON_Delete(item);
    cJSON_Delete(copy);
  }
  char spaced[] = "{ /* one */ \"a b\" : [1, 2] // two\n }";
  cJSON_Minify(spaced);
  puts(spaced);
}
