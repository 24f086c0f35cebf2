/* A race runs one program at one size: it times the spec and its peers on the same arrays, and
 * compares their answers. */
#ifndef BENCH_PROGRAMS_RACE_HPP
#define BENCH_PROGRAMS_RACE_HPP

#include "peer.hpp"
#include "suite.h"

#include <hycuda/algorithm.h>

#include <cstring>
#include <memory>
#include <string>

namespace programs {

enum Role { INPUT, OUTPUT, INOUT };

/* Where a call finds its arrays. From MALLOC memory, the work is done on the GPU. AUTO leaves the
 * device to hycuda, and its peer is the spec's better time in the two places before it. */
enum Place { GPU, MALLOC, CPU, AUTO, PLACES };

using Shape = std::vector<size_t>;

struct Storage {
    Role role;
    Shape shape;
    char kind; /* NumPy's letter */
    size_t item_bytes, bytes;
    double (*error)(const void *found, const void *expected, size_t count);
    void *host, *gpu;
    void *initial_host, *initial_gpu; /* of an INOUT array */
    void *expected;                   /* nullptr until the first answer, unless one is published */
};

template <class T>
struct Array {
    T *host, *gpu;
    long count;
    size_t number; /* in its race */

    T &operator[](long i) const {
        return host[i];
    }
};

/* The largest difference over the largest magnitude. For integers, the share that differ. */
template <class T>
double error_of(const void *found, const void *expected, size_t count);

/* A spec, without its types. */
struct Spec {
    const void *params;
    size_t params_bytes;
    /* Makes an instance. The words are those of its Input and Output structures. */
    std::function<Work(const char *policy, const Shape &in, const Shape &out)> open;
};

struct Result {
    Place place;
    double hycuda, python, peer; /* seconds */
    const char *peer_name;
    bool right;
};

class Race {
  public:
    bool large;
    double tolerance = 0;

    Race(const char *name, bool large, std::vector<Place> places, python_binder *python);
    Race(const Race &) = delete;
    ~Race();

    /* Arrays are declared in the spec's order, and are not initialised. */
    template <class T>
    Array<T> array(Role role, const Shape &shape) {
        const char kind = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
        const Storage &made = add(role, shape, kind, sizeof(T), error_of<T>);
        return {(T *)made.host, (T *)made.gpu, long(made.bytes / sizeof(T)), arrays.size() - 1};
    }

    /* Filled with random numbers in [low, high). */
    template <class T>
    Array<T> array(Role role, const Shape &shape, double low, double high);

    template <class T>
    Array<T> input(const std::vector<T> &values) {
        const Array<T> made = array<T>(INPUT, {values.size()});
        memcpy(made.host, values.data(), values.size() * sizeof(T));
        return made;
    }

    /* Every contender must give these. Other results are compared with the first peer's. */
    template <class T>
    void expect(const Array<T> &result, const std::vector<T> &published) {
        set_expected(arrays[result.number], published.data());
    }

    template <class Algorithm>
    void run(const Algorithm::Params &params, const std::function<Peers()> &cuda,
             const Work &openmp) {
        const auto open = [&](const char *policy, const Shape &in, const Shape &out) -> Work {
            return [self = std::make_shared<Algorithm>(params, typename Algorithm::Policy(policy)),
                    in = from_words<typename Algorithm::Input>(in),
                    out = from_words<typename Algorithm::Output>(out)] { self->process(in, out); };
        };
        run({&params, sizeof params, open}, cuda, openmp);
    }

    std::vector<Result> results;

  private:
    template <class Fields>
    static Fields from_words(const Shape &words) {
        Fields fields = {};
        memcpy(&fields, words.data(), std::min(sizeof fields, words.size() * sizeof(size_t)));
        return fields;
    }

    const Storage &add(Role role, const Shape &shape, char kind, size_t item_bytes,
                       decltype(Storage::error) error);
    static void set_expected(Storage &array, const void *values);
    void run(const Spec &spec, const std::function<Peers()> &cuda, const Work &openmp);
    void load();
    void reset(Place place, bool first);
    bool check(const char *contender, Place place);
    double time(const char *contender, Result &result, const Work &call);
    void time_peers(Result &result, const Peers &peers);
    Work open(const Spec &spec, Place place) const;
    void time_spec(Result &result, const Spec &spec);
    void time_auto(Result &result, const Spec &spec);
    std::string describe(const Spec &spec, Place place) const;

    const char *name; /* of the program, and of its spec's class */
    std::vector<Place> places;
    python_binder *python;
    bool uses_gpu;
    std::vector<Storage> arrays;
};

/* A number in [0, 1) that depends only on the key. */
inline double noise(uint64_t key) {
    key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9 + 0x9e3779b97f4a7c15;
    key = (key ^ key >> 27) * 0x94d049bb133111eb;
    return double(int64_t((key ^ key >> 31) >> 11)) * 0x1p-53;
}

template <class T>
Array<T> Race::array(Role role, const Shape &shape, double low, double high) {
    const Array<T> made = array<T>(role, shape);
#pragma omp parallel for simd
    for (long i = 0; i < made.count; i++)
        made[i] = T(low + (high - low) * noise(i + (made.number << 40)));
    return made;
}

/* Memory for an OpenMP peer, which lasts until the race is over. */
void *host_bytes(size_t bytes);

template <class T>
T *host_scratch(size_t count) {
    return (T *)host_bytes(count * sizeof(T));
}

struct Program {
    const char *name;
    void (*race)(Race &);
};
extern const std::vector<Program> all_programs;

} // namespace programs

#endif
