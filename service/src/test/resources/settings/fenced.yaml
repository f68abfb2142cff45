```yaml
# Node-wide
mmioMode: bf_post_mt
transports:
  rc_mlx5:
    mmioMode: db
```
