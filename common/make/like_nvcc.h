// For clang-tidy only. nvcc has min and max in host code too, where clang has them in device code alone.
#pragma once

#include <type_traits>

template <class A, class B>
__host__ std::common_type_t<A, B> min(A a, B b);

template <class A, class B>
__host__ std::common_type_t<A, B> max(A a, B b);
