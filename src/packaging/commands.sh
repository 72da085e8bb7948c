#!/bin/sh
# commands.sh PROGRAM: prints docs/commands.md, the reference of commands and flags, from the help.
set -eu

program=$1
commands=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')

cat <<'END'
# Commands and flags

`make reference` writes this page from `topple COMMAND --help`. Defaults are in brackets.
[Rules for all commands](cli.md) covers `--set`, exit statuses, output files and resuming.

| command | does |
|---|---|
END
"$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\)  *\(.*\)/| [\1](#topple-\1) | \2 |/p'

# Groups of flags that commands share, such as "Options for the picture", are listed once, last.
for command in $commands; do
    "$program" "$command" --help
done | awk '
    function set_verbatim(wanted) {
        if (wanted != verbatim)
            print "```"
        verbatim = wanted
    }
    function escape(text) { gsub(/[*<|]/, "\\\\&", text); return text }
    BEGIN { header = "| flag | meaning |\n|---|---|" }
    /^Usage: / {
        set_verbatim(0)
        part = "text"
        print "\n## topple " $3 "\n\n`" substr($0, 8) "`"
        next
    }
    /^Options:$/ { part = "flags"; print header; next }
    /^Options .*:$/ {
        part = substr($0, 1, length($0) - 1)
        anchor = tolower(part)
        gsub(/ /, "-", anchor)
        print "It also takes the [" tolower(part) "](#" anchor ")."
        if (!(part in rows))
            groups[++group_count] = part
        rows[part] = rows[part]
        next
    }
    /^Example:/ { part = "text"; next }
    /^$/ { set_verbatim(0); print; next }
    part == "text" { set_verbatim(/^ /); print verbatim ? substr($0, 3) : escape($0); next }
    {
        usage = substr($0, 3, 22)
        sub(/ +$/, "", usage)
        gsub(/\|/, "\\\\&", usage)
        row = "| `" usage "` | " escape(substr($0, 25)) " |"
        if (part == "flags")
            print row
        else if (!seen[part, row]++)
            rows[part] = rows[part] "\n" row
    }
    END {
        set_verbatim(0)
        for (i = 1; i <= group_count; i++)
            print "\n## " groups[i] "\n\n" header rows[groups[i]]
    }'
