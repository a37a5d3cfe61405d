// Included before anything else wherever LibTorch is. LibTorch 1.13 moves a vector of an incomplete
// type, which Clang 14 rejects while libstdc++'s vector is constexpr.
#pragma once

#if defined(__clang__) && __clang_major__ < 15
#include <algorithm>
#include <memory>
#include <string>
#pragma push_macro("_GLIBCXX20_CONSTEXPR")
#undef _GLIBCXX20_CONSTEXPR
#define _GLIBCXX20_CONSTEXPR
#define __fill_a1 __unused_fill_a1  // <algorithm> has declared it constexpr
#include <vector>
#undef __fill_a1
#pragma pop_macro("_GLIBCXX20_CONSTEXPR")
#endif
