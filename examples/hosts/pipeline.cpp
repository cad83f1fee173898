// Fits many tumours on the host's own threads. One tumour's failure does not stop the others.
// Usage: pipeline INPUT...
#include <clonal/clonal.h>

#include <algorithm>
#include <atomic>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace
{

// The message belongs to the thread, so read it where the call failed.
clonal_status check(clonal_status status)
{
    if (status < 0)
        throw std::runtime_error(clonal_error_message());
    return status;
}

template <typename Handle, typename... Arguments>
auto make(clonal_status (*init)(Handle **, const Arguments *...), void (*finalize)(Handle *),
          const Arguments *...arguments)
{
    Handle *handle = nullptr;
    check(init(&handle, arguments...));
    return std::unique_ptr<Handle, void (*)(Handle *)>(handle, finalize);
}

struct Job {
    std::string path, error;
    size_t clones = 0;
    double purity = 0;
};

void fit(const clonal_model *model, Job &job)
try {
    auto dataset = make(clonal_dataset_init, clonal_dataset_finalize, model);
    check(clonal_dataset_read(dataset.get(), job.path.c_str()));
    auto sampler = make(clonal_sampler_init, clonal_sampler_finalize, model, dataset.get());
    while (check(clonal_sampler_step(sampler.get())) == CLONAL_CONTINUE)
        continue;
    job.clones = clonal_sampler_clone_count(sampler.get());
    job.purity = 1 - clonal_sampler_prevalence(sampler.get(), 0, 0);
} catch (const std::exception &error) {
    job.error = error.what();
}

} // namespace

int main(int argc, char **argv)
try {
    auto model = make(clonal_model_init, clonal_model_finalize); // Shared by every thread.
    std::vector<Job> jobs;
    for (int i = 1; i < argc; i++)
        jobs.push_back({argv[i], ""});

    std::atomic<size_t> next{0};
    std::vector<std::thread> workers(std::max(1u, std::thread::hardware_concurrency()));
    for (std::thread &worker : workers)
        worker = std::thread([&] {
            for (size_t i = next++; i < jobs.size(); i = next++)
                fit(model.get(), jobs[i]);
        });
    for (std::thread &worker : workers)
        worker.join();

    int status = 0;
    for (const Job &job : jobs) {
        if (job.error.empty()) {
            std::cout << job.path << '\t' << job.clones << '\t' << job.purity << '\n';
        } else {
            std::cerr << "pipeline: " << job.error << '\n';
            status = 1;
        }
    }
    return status;
} catch (const std::exception &error) {
    std::cerr << "pipeline: " << error.what() << '\n';
    return 1;
}
