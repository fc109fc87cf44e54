#include "emulator/observe/faults.h"

#include "emulator/client.h"

namespace emulator::explain {
namespace {

bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

std::string quoted(const Array& array) {
  const std::string name = array.name();
  return name[0] == '#' ? "array " + name : "`" + name + "`";
}

// Such as "element 5 of `tile` (byte 20) in shared memory". An element is as large as the access.
std::string spot_text(const Spot& spot) {
  const std::string array = quoted(*spot.array) + " in " + name_of(spot.array->space) + " memory";
  if (spot.bytes == 0 || spot.offset % spot.bytes != 0)
    return format("byte %ld of %s", spot.offset, array.c_str());
  return format("element %ld (byte %ld) of %s", spot.offset / spot.bytes, spot.offset, array.c_str());
}

const char* verb_of(const Touch& touch) {
  if (touch.agent == Agent::wgmma) return "starts a wgmma that reads it";
  if (touch.agent != Agent::thread)
    return writes(touch.kind) ? "starts a copy to it" : "starts a copy from it";
  if (touch.kind == Kind::atomic) return "atomically updates it";
  return writes(touch.kind) ? "writes it" : "reads it";
}

const char* wait_advice(Agent agent) {
  switch (agent) {
    case Agent::copy:
      return "Commit the copy and wait for it, with __pipeline_commit() and __pipeline_wait_prior(). Other "
             "threads "
             "also need a __syncthreads() after that wait.";
    case Agent::bulk_load:
      return "Wait on the copy's mbarrier, for the right phase, before you touch the data.";
    case Agent::bulk_store:
      return "Commit the copy, and use cp.async.bulk.wait_group before you change the data.";
    default: return "Commit the wgmma, and use wgmma.wait_group before its operands are replaced.";
  }
}

// A right program may ask, and be told no.
bool may_be_an_answer(const std::string& error) {
  for (const char* part : {"MemoryAllocation", "NotSupported", "Unsupported", "PeerAccess", "Capture",
                           "NoDevice", "GraphExecUpdate", "Already", "TooLarge"}) {
    if (has(error, part)) return true;
  }
  return error == "cudaErrorInvalidDevice";
}

}  // namespace

Fault& Faults::add(Mistake kind, Work work, const Array* array) {
  Fault& fault = found_.emplace_back().fault;
  fault.kind = kind;
  if (const auto& geometry = streams_[work].geometry) {
    const std::string& name = geometry->kernel;
    fault.kernel = name.size() > 60 ? name.substr(0, name.find('<')) : name;
  }
  if (array != nullptr) {
    fault.array = array->name();
    fault.space = name_of(array->space);
  }
  return fault;
}

Deed Faults::queueing(Work work) const {
  const Operation& operation = streams_[work];
  return {operation.geometry ? "in the launch at" : operation.call, operation.queued_at.origin()};
}

Deed Faults::deed(const Party& party, const std::string& verb, bool with_block) const {
  const Geometry* geometry = streams_[party.work].geometry.get();
  if (geometry == nullptr) return {queueing(party.work).text + " " + verb, queueing(party.work).origin};
  std::string who = "thread " + index_text(geometry->within_block(party.touch.thread), geometry->block);
  if (with_block) who += " of block " + index_text(geometry->block_of(party.touch.thread), geometry->grid);
  const Origin origin = places_.origin(party.touch.place);
  if (!origin.in_library) return {who + " " + verb, origin};
  return {who + " " + verb + ", in a library's kernel that starts at", queueing(party.work).origin};
}

void Faults::conflict(const Spot& spot, const Party& earlier, const Party& now, bool signalled) {
  const Touch &a = earlier.touch, &b = now.touch;
  const bool same_launch = earlier.work == now.work;
  const bool unawaited = same_launch && a.agent != Agent::thread;
  const bool overlapping = !same_launch && streams_[now.work].overlaps == earlier.work;
  const Mistake kind = unawaited || overlapping ? Mistake::missing_wait : Mistake::race;
  // A copy has no place in a kernel, so a number above all places stands for it.
  const auto key = [&](const Party& party) -> Place {
    return streams_[party.work].geometry ? party.touch.place : (1U << place_bits) + spot.array->number;
  };
  if (!is_new(kind, key(earlier), key(now))) return;

  Fault& fault = add(kind, now.work, spot.array);
  const Geometry* geometry = streams_[now.work].geometry.get();
  const bool same_block = same_launch && geometry->block_of(a.thread) == geometry->block_of(b.thread);
  const std::string where =
      spot_text(spot) +
      (same_block ? ", in block " + index_text(geometry->block_of(b.thread), geometry->grid) : "");
  fault.deeds = {deed(earlier, verb_of(a), !same_block), deed(now, verb_of(b), !same_block)};
  if (a.kind == Kind::load && b.kind == Kind::atomic) found_.back().peek = a.place;
  if (a.kind == Kind::atomic && b.kind == Kind::load) found_.back().peek = b.place;

  if (unawaited) {
    fault.headline = "an asynchronous operation may still be using " + where;
    fault.advice = wait_advice(a.agent);
  } else if (overlapping) {
    fault.headline = "this kernel may start before the last one has ended, and both use " + where;
    fault.advice = "Call cudaGridDependencySynchronize() (griddepcontrol.wait) before this access.";
  } else if (!same_launch) {
    fault.between = "streams";
    fault.headline = "work in two streams uses " + where + ", and neither stream waits for the other";
    if (streams_[earlier.work].geometry) fault.deeds.insert(fault.deeds.begin() + 1, queueing(earlier.work));
    if (geometry != nullptr) fault.deeds.push_back(queueing(now.work));
    fault.advice = "Put both in one stream, or order them with cudaEventRecord and cudaStreamWaitEvent.";
  } else if (!same_block) {
    fault.between = "blocks";
    fault.headline = "two blocks use " + where + ", and either may come first";
    fault.advice =
        "Blocks run in any order, and __syncthreads() joins only one block's threads. Give each element one "
        "writer, use an atomic, or do the second step in another kernel.";
    if (a.block_scope || b.block_scope)
      fault.advice = "An atomic whose name ends in _block serves only one block.";
  } else if (a.thread / warp_size != b.thread / warp_size) {
    fault.between = "warps";
    fault.headline = "no barrier lies between two accesses to " + where;
    fault.advice = "Either thread may come first. Put a __syncthreads() between the two accesses.";
  } else {
    fault.between = "lanes";
    fault.headline = "no barrier lies between two accesses to " + where;
    fault.advice =
        "Either thread may come first, even within a warp. Put a __syncthreads() between the two accesses, "
        "or a "
        "__syncwarp() if only one warp takes part.";
  }
  if (!same_launch || unawaited || a.block_scope || b.block_scope) return;
  if (b.agent != Agent::thread) {
    fault.advice =
        "If the first access wants the new data, it has to wait for the operation. If it wants the old, a "
        "barrier "
        "has to hold the operation back.";
  } else if (!same_block && spot.array->space == Space::shared) {
    fault.advice = "Put a barrier of the whole cluster, such as cluster.sync(), between the two accesses.";
  } else if (signalled && !is_strong(a.kind) && !is_strong(b.kind)) {
    fault.advice +=
        " If a flag, lock or counter is meant to order them, put a __threadfence() before it is set.";
  } else if (fault.deeds[0].origin.own == fault.deeds[1].origin.own && spot.array->space == Space::global &&
             writes(a.kind) != writes(b.kind)) {
    fault.advice =
        "One thread reads a value that another is changing. If they are meant to update it together, use an "
        "atomic, such as atomicAdd. If not, check the index, or write the results to a second array.";
  } else if (writes(a.kind) && writes(b.kind) && a.place == b.place && a.time == b.time) {
    fault.advice =
        "Both write it, and only one value stays. Give each thread an element of its own, or use an atomic.";
  }
}

void Faults::unwritten(const Spot& spot, const Touch& now) {
  if (!is_new(Mistake::uninitialised_read, now.place)) return;
  const bool shared = spot.array->space == Space::shared;
  // CUB loads whole tiles of its scratch space, and ignores the parts that it has not filled.
  if (is_library(places_.origin(now.place).innermost.file) && shared) return;
  Fault& fault = add(Mistake::uninitialised_read, streams_.running(), spot.array);
  fault.headline = "nothing has written " + spot_text(spot);
  fault.deeds = {deed(now, verb_of(now))};
  if (shared) {
    fault.advice = "Shared memory holds rubbish when a block starts. Write each element before it is read.";
  } else {
    fault.advice =
        "cudaMalloc does not clear memory. Fill it first, with cudaMemcpy, cudaMemset or a kernel.";
  }
}

void Faults::stray(Space space, uint64_t address, unsigned bytes, const Array* nearest, const Touch& now) {
  const auto offset = static_cast<int64_t>(address - (nearest != nullptr ? nearest->address : 0));
  const bool beside =
      nearest != nullptr && offset > -4096 && offset < static_cast<int64_t>(nearest->bytes) + 4096;
  const bool on_host = space == Space::global && !beside && is_host_memory(address) &&
                       (nearest == nullptr || nearest->memory != events::Memory::device);
  Fault& fault = add(on_host ? Mistake::kernel_touches_host : Mistake::out_of_bounds, streams_.running(),
                     on_host ? nullptr : nearest);
  fault.deeds = {deed(now, verb_of(now))};
  fault.space = name_of(space);
  if (on_host) {
    fault.headline = format("address %#lx is in the host's memory, which a kernel cannot reach", address);
    fault.advice = "Pass the kernel a pointer from cudaMalloc, and fill that memory with cudaMemcpy.";
  } else if (nearest == nullptr && space == Space::global && address < 1 << 20) {
    fault.headline = format("address %#lx comes from a null pointer", address);
    fault.advice = "See that cudaMalloc was called for this pointer, and that it succeeded.";
  } else if (nearest == nullptr) {
    fault.headline = format("address %#lx is far from every array in %s memory", address, name_of(space));
    fault.advice =
        "Either the pointer was never set, or the index is huge. An unsigned index below 0 is huge.";
  } else if (nearest->freed) {
    fault.headline = quoted(*nearest) + " has been freed";
    if (nearest->memory != events::Memory::heap)
      fault.deeds.insert(fault.deeds.begin(), {"the host frees it", nearest->freed_at.origin()});
    fault.advice = "Free an array only after the last launch that uses it.";
  } else {
    fault.headline = "there is no " + spot_text({nearest, offset, bytes}) +
                     format(", which has room for %zu (%zu bytes)", nearest->bytes / bytes, nearest->bytes);
    fault.advice = "Check the index, and guard the access, as in `if (i < n)`.";
    if (space == Space::global) fault.advice += " Remember that cudaMalloc takes bytes.";
    if (nearest->dynamic) {
      fault.advice =
          "An extern __shared__ array gets its size, in bytes, from the launch: kernel<<<grid, block, "
          "bytes>>>.";
    }
  }
}

void Faults::misaligned(const Spot& spot, const Touch& now) {
  Fault& fault = add(Mistake::misaligned, streams_.running(), spot.array);
  fault.headline = format("an access of %u bytes starts at %s", spot.bytes,
                          spot_text({spot.array, spot.offset, 0}).c_str());
  fault.deeds = {deed(now, verb_of(now))};
  fault.advice = format("Its address must be a multiple of %u. Look for a cast to a wider type.", spot.bytes);
}

void Faults::different_barriers(const Touch& first, const Touch& second) {
  if (!is_new(Mistake::divergent_barrier, first.place, second.place)) return;
  Fault& fault = add(Mistake::divergent_barrier, streams_.running());
  fault.headline = "threads of one block wait at different barriers";
  fault.deeds = {deed(first, "waits here"), deed(second, "waits here")};
  fault.advice =
      "All must come to the same __syncthreads(). Move it out of the `if`, or give all the same loop.";
}

void Faults::skipped_barrier(const Touch& waiting, const Touch& branch) {
  if (!is_new(Mistake::divergent_barrier, waiting.place)) return;
  Fault& fault = add(Mistake::divergent_barrier, streams_.running());
  fault.headline = "some threads of a block pass a barrier by, while others wait at it";
  fault.deeds = {deed(branch, "ends without it, after a branch here"), deed(waiting, "waits here")};
  fault.advice =
      "All must come to the same __syncthreads(). Move it out of the `if`, or give all the same loop.";
}

void Faults::kernel_failed(Mistake kind, const std::string& what, const Touch& now) {
  Fault& fault = add(kind, streams_.running());
  fault.headline = what;
  fault.deeds = {deed(now, "is here")};
}

void Faults::copied_unwritten(const Array& array) {
  // A kernel that failed has left its output unwritten, and that needs no second report.
  if (!found_.empty() || !failed_calls_.empty()) return;
  Fault& fault = add(Mistake::uninitialised_read, 0, &array);
  fault.headline = "nothing has written the part of " + quoted(array) + " that is copied to the host";
  fault.deeds = {deed({streams_.running(), {}}, "reads it", false)};
  fault.advice =
      "See that a kernel stores its results in this array, and that the copy has the right direction.";
}

void Faults::host_touched_device(const HostPlace& place, const Array* array, bool writes) {
  Fault& fault = add(Mistake::host_touches_device, 0, array);
  fault.headline = (array != nullptr ? quoted(*array) : "the address") +
                   (array != nullptr && array->freed ? " has been freed"
                                                     : " is in the GPU's memory, which only kernels reach");
  fault.deeds = {{writes ? "the host writes it" : "the host reads it", place.origin()}};
  fault.advice = "Keep a copy on the host and move it with cudaMemcpy, or allocate with cudaMallocManaged.";
}

void Faults::host_touched_busy(const HostPlace& place, const Spot& spot, bool writes, const Party& busy) {
  Fault& fault = add(Mistake::buffer_in_flight, 0, spot.array);
  fault.headline = format("the host uses byte %ld of %s, while %s may still be at work on it", spot.offset,
                          quoted(*spot.array).c_str(), streams_[busy.work].geometry ? "a kernel" : "a copy");
  fault.deeds = {streams_[busy.work].geometry ? deed(busy, verb_of(busy.touch), true) : queueing(busy.work),
                 {writes ? "the host writes it" : "the host reads it", place.origin()}};
  fault.advice =
      "Launches and asynchronous copies return before they are done. Wait first, with cudaStreamSynchronize "
      "or "
      "cudaDeviceSynchronize.";
}

void Faults::call_failed(const HostPlace& place, const std::string& call, const std::string& error,
                         const std::string& why) {
  // The fault that stops a kernel has been reported, and comes back as the error of later calls.
  for (const char* sticky :
       {"IllegalAddress", "MisalignedAddress", "LaunchFailure", "LaunchTimeout", "Assert"})
    if (has(error, sticky)) return;
  failed_calls_.push_back({place, call, error, why});
  last_error_unread_ = true;
}

void Faults::error_read() {
  if (last_error_unread_) failed_calls_.pop_back();
  last_error_unread_ = false;
}

// Whether a program looks at a call's result shows only in its text.
void Faults::add_failed_call(const FailedCall& failed) {
  const Origin origin = failed.place.origin();
  const std::string code = code_at(origin.own);
  const bool discarded = code.rfind("cuda", 0) == 0 && code.rfind("cudaError", 0) != 0;
  if (!discarded && (has(code, failed.error) || may_be_an_answer(failed.error))) return;
  Fault& fault = add(Mistake::cuda_error, 0);
  fault.headline = failed.error + (failed.why.empty() ? "" : ": " + failed.why);
  const bool launch = has(failed.call, "Launch") || has(failed.call, "launch");
  fault.deeds = {
      {launch ? "the launch fails, and nothing runs" : failed.call + " fails, and does nothing", origin}};
  fault.advice = "Check what every CUDA call returns, and cudaGetLastError() after every launch.";
}

void Faults::printed(const Touch& now) {
  if (unflushed_.work == 0) unflushed_ = {streams_.running(), now};
}

void Faults::program_ended() {
  if (unflushed_.work == 0 || !found_.empty()) return;
  Fault& fault = add(Mistake::printf_never_flushed, unflushed_.work);
  fault.headline = "the program ends without waiting for this kernel, so a GPU would lose what it prints";
  fault.deeds = {deed(unflushed_, "prints", true), queueing(unflushed_.work)};
  fault.advice = "Call cudaDeviceSynchronize() before main returns.";
}

std::vector<Fault> Faults::take() {
  // A call that failed is often the cause of what kernels then do wrong, so it comes first.
  const size_t of_kernels = found_.size();
  for (const FailedCall& failed : failed_calls_) add_failed_call(failed);
  std::rotate(found_.begin(), found_.begin() + of_kernels, found_.end());

  std::set<Origin> conflicting;
  for (const auto& [fault, peek] : found_) {
    if ((fault.kind != Mistake::race && fault.kind != Mistake::missing_wait) || peeks_.count(peek) != 0)
      continue;
    for (const Deed& deed : fault.deeds) conflicting.insert(deed.origin);
  }
  std::vector<Fault> faults;
  std::set<std::string> told;  // an unrolled loop has many places on one line
  for (const auto& [fault, peek] : found_) {
    // A read that overtook its write has been shown as a race.
    const bool overtook =
        fault.kind == Mistake::uninitialised_read && conflicting.count(fault.deeds[0].origin) != 0;
    if (overtook || peeks_.count(peek) != 0) continue;
    std::set<Origin> origins;
    for (const Deed& deed : fault.deeds) origins.insert(deed.origin);
    std::string key = name_of(fault.kind) + fault.array;
    for (const Origin& origin : origins) key += format(" %s:%d", origin.own.file.c_str(), origin.own.number);
    if (told.insert(key).second) faults.push_back(fault);
  }
  found_.clear();
  seen_.clear();
  failed_calls_.clear();
  last_error_unread_ = false;
  return faults;
}

}  // namespace emulator::explain
