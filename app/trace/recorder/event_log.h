// The recorder's writer for the capture's event log. Thread-safe.
#pragma once

#include "trace/recorder/json_text.h"
#include "trace/recording/control.h"

namespace texscope::recorder {

/// False if `texscope trace` did not start this process, or has ended. The other functions require
/// it to have succeeded.
bool open_event_log();
trace::Control& control();

/// The start of an event of this process.
JsonObject event(std::string_view kind);
/// Uses a single write, so that events neither interleave with others nor are lost in a crash.
void write_events(std::string_view lines);
void write_note(std::string_view text, std::string_view flag = {});

/// Since `texscope trace` started.
i64 nanoseconds_now();

/// Whether all of `bytes` went to the descriptor; if not, errno says why.
bool write_fully(int file, std::string_view bytes);

}  // namespace texscope::recorder
