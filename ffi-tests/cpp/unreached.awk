# Reads gcov's `COUNT:LINE:TEXT`, and fails if any statement of fairlot.hpp never ran.
#
# gcov counts only what was compiled, and a function that nothing uses never is. So a statement is also taken
# for code if it returns or opens a function's body.
BEGIN { FS = ":" }

$2 == 0 && $3 == "Source" { inside = /\/fairlot\.hpp$/ }

# A template's lines come once more for each instantiation.
inside && $2 > 0 && match($0, /^ *[-#=0-9*]+: *[0-9]+:/) {
    text[$2 + 0] = substr($0, RLENGTH + 1)
    if ($1 ~ /[0-9]/) ran[$2 + 0] = 1
    if ($1 ~ /[#=]/) compiled[$2 + 0] = 1
}

END {
    for (line = 1; line in text; line++) {
        code = text[line]
        sub(/ *\/\/.*/, "", code)
        # A closing brace counts only the unwinding of an exception.
        if (code ~ /^ *}?$/) continue
        if (line in compiled || code ~ /return |\)[a-z &]* [{]/) is_code = 1
        if (line in ran) has_run = 1
        if (code !~ /[;}]$/) continue
        if (is_code && !has_run) {
            print "no test runs fairlot.hpp:" line ":" code
            missed = 1
        }
        is_code = has_run = 0
    }
    exit missed || line == 1
}
