# zsh type.zsh SHELL SHARE LINE: starts bash or zsh on a terminal with the completion installed
# under SHARE, types LINE and a tab, and prints what the line became.
zmodload zsh/zpty
share=$2

case $1 in
bash)
    zpty shell env TERM=dumb INPUTRC=/dev/null HISTFILE= bash --norc -i
    zpty -w shell "source ${(q)share}/bash-completion/completions/cltap"
    ;;
zsh)
    zpty shell env TERM=dumb zsh -f -i
    zpty -w shell "fpath=(${(q)share}/zsh/site-functions \$fpath); bindkey -e"
    zpty -w shell 'autoload compinit; compinit -u -d ../zcompdump'
    ;;
esac
zpty -w shell "PS1='ready''> '"
zpty -r shell screen '*ready> *'
# Control-A and control-E go to the ends of the line, to make it the argument of a command.
zpty -w shell "$3"$'\t\C-e\'\C-aprintf \'begin%s%s%s\\n\' : \'\C-e :end'
zpty -r shell screen '*begin:*:end*'
zpty -d shell
screen=${screen##*begin:}
print -r -- ${screen%%:end*}
