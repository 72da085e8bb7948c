// LeakSanitizer suppressions for test programs that draw text themselves. The commands that tests
// run get theirs from library_leaks.txt, which gives the reason.

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
const char *__lsan_default_suppressions(void) { return "leak:libfontconfig.so\n"; }
