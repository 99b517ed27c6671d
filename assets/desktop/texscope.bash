# Completion for texscope. Options and lessons come from the program, so they are never out of date.
_texscope() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=
    local commands="run sample trace report replay doctor lesson export" command=() word operands=
    local program=${1/#\~/$HOME}
    # Options may come before the command.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ ${#command[@]} == 0 && " $commands " == *" $word "* ]] && command=("$word")
    done
    [[ ${command[0]} ]] || operands=$commands
    [[ ${command[0]} == lesson ]] && operands=$("$program" lesson | sed -n 's/^\([a-z-]*\)  .*/\1/p')
    # What follows -- belongs to the traced program.
    [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]] && return
    # Bash splits --filter=l at the sign.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $current == = ]] && current=
    case $previous in
    --device) words="auto cpu cuda" ;;
    --transport) words="auto interop staged" ;;
    --filter) words="point linear auto" ;;
    --mip-filter) words="point linear" ;;
    --kind | --output-kind) words="1d 2d 3d 1d-layered layered cubemap cubemap-layered linear" ;;
    --address) words=$(echo {wrap,clamp,mirror,border}) && [[ $current == *,* ]] && words=$(echo "${current%,*}",{wrap,clamp,mirror,border}) ;;
    --read-mode) words="element normalized" ;;
    --api) words="runtime driver d3d11" ;;
    --format | --output-format) words=$(echo r{,g,gba}{8,16,{8,16}_snorm,{16,32}f,{8,16,32}{u,}i} srgb8_alpha8) ;;
    --kernel | --input) words=$("$program" run --help | grep -A1 -- "^  $previous " | sed -n 's/.*, or //p' | tr -d ,) ;;
    --allow) words=$("$program" run --allow '' 2>&1 | sed -n 's/.*choose from //p' | tr -d ,) ;;
    # In the help, the value that an option takes follows it after one space.
    -*) "$program" "${command[@]}" --help | grep -qE -- "^  (-\w,)?${previous//[^[:alnum:]-]/} [^ ]" || words=$operands ;;
    *) words=$operands ;;
    esac
    [[ $current == -* ]] && words=$("$program" "${command[@]}" --help | grep -oE '^  (-\w,)?--[a-z-]+' | grep -o -- '--.*')
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
    # A file can stand in these places too.
    [[ $previous =~ ^--(kernel|input)$ || $words == "$commands" ]] && mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
    return 0
}
complete -o default -o filenames -F _texscope texscope
