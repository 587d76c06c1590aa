```yaml
verbset: 1
name: shelf
```
