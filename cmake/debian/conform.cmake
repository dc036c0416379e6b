# Debian's rules for files that are already in place: their names, and compressed manual pages.

set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
file(COPY_FILE "${share}/doc/pliant/LICENSE" "${share}/doc/pliant/copyright")
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
execute_process(COMMAND gzip --best --no-name pliant.1 pliant-post.1
                WORKING_DIRECTORY "${share}/man/man1" COMMAND_ERROR_IS_FATAL ANY)
