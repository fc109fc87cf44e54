# Turns preprocessed CUDA into C++, for `sed -zE`. No rule adds or drops a line, so the compiler's messages
# keep the student's file and line. \x01 to \x03 mark text that is being worked on.

# __noinline__ cannot be a macro, since the C++ library has an attribute of that name.
s/__noinline__ +([A-Za-z_])/\1/g

# __launch_bounds__(n) becomes a check at the top of the kernel's body.
s/__emulator_bounds__([^@]*)@([^{;]*);/\2;/g
s/__emulator_bounds__([^@]*)@([^{;]*)\{/\2{ ::emulator::check_launch_bounds(\1);/g

# Shared variables become references to memory that the emulator places, aligns and guards. So these words
# have nothing left to say, and `extern` and `volatile` go behind the mark.
s/\b((static|alignas *\(([^()]|\([^()]*\))*\)|__attribute__\(\(aligned[^;{}\n]*\)\)\)) +)+((extern +)?__emulator_shared__)/\4/g
s/\b(((extern|volatile|static)\s+)+)__emulator_shared__/__emulator_shared__ \1/g
s/__emulator_shared__([^;]*)\bstatic\b/__emulator_shared__\1/g
s/__emulator_shared__([^;]*)\balignas *\(([^()]|\([^()]*\))*\)/__emulator_shared__\1/g

# extern __shared__ T s[]; becomes a pointer to the block's dynamic buffer.
s/__emulator_shared__(\s+)extern([^;]*)\b(\w+)\s*\[\s*\]([^;]*);/static thread_local\1\2\x01\3\x02\4 = ::emulator::DynamicShared();/g
s/\x01(\w+)\x02\[/(*const \1)[/g
s/\x01(\w+)\x02/*const \1/g

# __shared__ T a[n], b; goes into a struct, from which each variable takes its type. To find their names,
# take a copy of the declaration and strip it of brackets, from the inside out.
s/__emulator_shared__(([^;{]|\{[^{}]*\})*);/typedef struct {\1; }\x01\1,\x02/g
:strip
s/\x01([^\x02]*)(\n#[^\n\x02]*\n|\[[^][\x02]*\]|\([^()\x02]*\)|\{[^{}\x02]*\})/\x01\1 /g
t strip
s/\x01[^\x02]*>/\x01/g
:declare
s/\x01[^,\x02]*\b(\w+)\s*,([^\x02]*)\x02/ \1_in_,\x01\2\x02 static thread_local auto\& \1 = ::emulator::place_shared<decltype(\1_in_::\1)>("\1"); [[maybe_unused]] const bool \1_declared_ = ::emulator::declare_shared(\&\1);/g
t declare
s/,\x01\x02/;/g

# kernel<<<configuration>>>(arguments). A launch that is only text in a string is hidden by an escape.
s/<<<([^"\n]*"([^"\n]|"[^"\n]*")*\n)/<<\\074\1/g
s/<<<([^;]*)>>>(\s*\()/\x03::emulator::Configuration(\1))\2/g
# The kernel is a name with optional template arguments and subscript, or an expression in parentheses.
s/(\b\w+((::|\.|->)\w+|\s*<([^<>;(){}]|\(([^();]|\([^();]*\))*\)|<([^<>;]|<[^<>;]*>)*>)*>|\[[^][;]*\])*|\(([^();]|\([^();]*\))*\))(\s*)\x03/\x01\1\x02\8/g
:join
s/\x01([^\x02\n]*)\n/\n\x01\1/g
t join
s/(::)?\x01([^\x02]*)\x02/::emulator::launch("\2", [\&](auto f_) -> decltype(f_(\2)) { return f_(\2); }, [=](auto... a_) { \2(a_...); }, /g
