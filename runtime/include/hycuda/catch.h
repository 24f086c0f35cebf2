/* Turns an exception from a hand-written routine into a failed call. The runtime is C, so an
 * exception that passed through it would leave the instance in the middle of a call.
 *
 * Every C++ file that includes X_routines.h defines hyc_catch as a weak symbol. So it exists in
 * each program that has a routine in C++, and a program in C alone needs no C++ library. */
#ifndef HYCUDA_CATCH_H
#define HYCUDA_CATCH_H

#include <hycuda/algorithm.h>

#ifndef __cplusplus

__attribute__((weak)) hyc_status hyc_catch(hyc_function *routine, const hyc_frame *frame,
                                           hyc_call *call);

static inline hyc_status hyc_call_stub(hyc_function *routine, const hyc_frame *frame,
                                       hyc_call *call) {
    return hyc_catch ? hyc_catch(routine, frame, call) : routine(frame, call);
}

#elif defined(__cpp_exceptions)

#include <exception>
#include <new>
#ifdef __GLIBCXX__
#include <cxxabi.h>
#endif

// NOLINTNEXTLINE(readability-redundant-declaration): the runtime's header is not installed
extern "C" void hyc_set_error(const char *format, ...) HYC_PRINTF(1, 2);

extern "C" hyc_status hyc_catch(hyc_function *routine, const hyc_frame *frame, hyc_call *call);
extern "C" __attribute__((weak)) hyc_status hyc_catch(hyc_function *routine, const hyc_frame *frame,
                                                      hyc_call *call) {
    try {
        return routine(frame, call);
#ifdef __GLIBCXX__
    } catch (abi::__forced_unwind &) {
        throw; /* the thread is being cancelled, and stopping that aborts the program */
#endif
    } catch (const std::bad_alloc &error) {
        hyc_set_error("out of memory: %s", error.what());
        return HYC_ERROR_MEMORY;
    } catch (const std::exception &error) {
        return hyc_fail(call, "%s", error.what());
    } catch (const char *text) {
        return hyc_fail(call, "%s", text ? text : "it threw a null pointer");
    } catch (...) {
        return hyc_fail(call, "it threw an exception that is not a std::exception");
    }
}

#endif

#endif
