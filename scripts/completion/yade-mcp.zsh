#compdef yade-api-search yade-api-index yade-mcp
# Options and commands are read from --help, and symbols from the index.

_yade_mcp_symbols() {
	# Quoted by the user, and once more by _arguments.
	local db=${(Q)${(Q)opt_args[--db]}} expl
	local -a names

	names=(${(f)"$($program ${db:+--db} ${db/#\~\//$HOME/} \
		--complete -- ${(Q)PREFIX} 2>/dev/null)"})
	# The space after a name goes away when the name goes on.
	_wanted symbols expl symbol \
		compadd -M 'm:{a-zA-Z}={A-Za-z}' -S ' ' -r './[ ' -a names
}

_yade_mcp() {
	local line name action MATCH MBEGIN MEND
	local -a program specs commands match mbegin mend
	local -A opt_args
	local option='^ +((-[[:alpha:]]), )?(--[a-z-]+)( ([A-Z]+))?( +(.*))?$'

	program=(${${(Q)words[1]}/#\~\//$HOME/})
	if [[ $service == yade-mcp && $CURRENT -gt 2 && $words[2] != -* ]]; then
		program+=($words[2])
		shift words
		((CURRENT--))
	fi
	for line in ${(f)"$($program --help 2>/dev/null </dev/null)"}; do
		if [[ $line =~ '^  ([a-z][a-z-]*)  +(.*)' ]]; then
			commands+=("$match[1]:$match[2]")
			continue
		fi
		[[ $line =~ $option ]] || continue
		case $match[3]:$match[5] in
		--kind:*) action='(class attribute method function module constant)' ;;
		--scope:*) action='(api manual examples)' ;;
		--log-level:*) action='(debug info warning error)' ;;
		*:FILE) action=_files ;;
		*:DIR) action='_files -/' ;;
		*:LAUNCHER) action='_command_names -e' ;;
		*) action=' ' ;;
		esac
		line="[${${match[7]%% \(default*}//[][\\]/}]${match[5]:+:$match[5]:$action}"
		specs+=("$match[3]${match[5]:+=}$line")
		[[ -z $match[2] ]] || specs+=("$match[2]${match[5]:+"+"}$line")
	done
	if [[ $service == yade-api-search ]]; then
		specs+=('*:symbol:_yade_mcp_symbols')
	elif (($#commands && CURRENT == 2)); then
		specs+=('1:command:{_describe command commands}')
	fi
	_arguments -s -S : $specs
}

_yade_mcp "$@"
