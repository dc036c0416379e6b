// A piece on its way from rank 0 to another rank.
#pragma once

#include "parallel/piece.h"

void piece_send(Scope *scope, const Team *team, int receiver, const Piece *piece);
Piece piece_receive(Scope *scope, const Team *team);
