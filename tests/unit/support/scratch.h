/* A fresh working folder for each cmocka test, and what it wrote on stderr. */
#ifndef TESTS_UNIT_SUPPORT_SCRATCH_H
#define TESTS_UNIT_SUPPORT_SCRATCH_H

#include <stddef.h>

/* For cmocka_unit_test_setup_teardown. The test runs inside the folder. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);
#define SCRATCH_TEST(test)                                                                         \
    cmocka_unit_test_setup_teardown(test, enter_scratch_folder, leave_scratch_folder)

int remove_folder(const char *path);
void write_whole_file(const char *path, const void *bytes, size_t size);
void patch_file(const char *path, size_t offset, const void *bytes, size_t size);

/* Between the two, stderr goes to a text that lasts until the next capture. */
void begin_capture(void);
const char *end_capture(void);

#endif
