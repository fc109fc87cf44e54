// The server and the runner, as the judge sees them: two process groups that have so many seconds between
// them, and are always killed in the end.
#pragma once

#include <sys/time.h>

#include <string>

class Children {
 public:
  // Starts both commands, with pipes between them, and their standard output joined to standard error. Only
  // the server gets pipes to the judge. There can be one such pair at a time.
  Children(char** server, char** runner, int seconds);
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children();

  int requests() const { return requests_; }
  int replies() const { return replies_; }

  // Their seconds pass only between these two calls, and not while the judge computes.
  void start_clock();
  void stop_clock();

  // Tells them that no more requests will come, and waits for their end. Returns a sentence on how it came.
  std::string finish();

 private:
  int seconds_;
  itimerval time_left_{};
  int requests_ = -1, replies_ = -1;
};
