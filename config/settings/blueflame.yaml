# BlueFlame in the form that is safe when threads take turns on a worker.
# It is refused on a node with no BlueFlame, such as a VM with no write-combining.
mmioMode: bf_post_mt
