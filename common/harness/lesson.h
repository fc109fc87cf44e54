#pragma once

#include <initializer_list>

struct LessonEntry {
  LessonEntry(const char* file, std::initializer_list<const char*> folders);
};

// LESSON("gemm", "2mm"); gives the order in which a lesson's problems are run. Those it leaves out come last.
#define LESSON(...) static const LessonEntry lesson_entry(__FILE__, {__VA_ARGS__})
