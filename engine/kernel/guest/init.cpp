// The only program in a guest. It does jobs for bpftrim.

#include "kernel/guest/serve.h"
#include "kernel/loader/wire.h"
#include "support/error.h"

namespace bpftrim {
namespace {

Reply answer(const Job& job) {
  try {
    return {.result = run_job(job, JobSite::Guest, report_progress)};
  } catch (const InputError& error) {
    return {.status = Reply::Status::BadInput, .error = error.what()};
  } catch (const std::exception& error) {
    return {.status = Reply::Status::Failed, .error = error.what()};
  }
}

Bytes answer_job(const Bytes& request) { return serialize(answer(deserialize<Job>(request))); }

}  // namespace
}  // namespace bpftrim

int main() { return bpftrim::serve_host(bpftrim::answer_job); }
