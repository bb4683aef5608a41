"""The Map task: how good is the map, and where does each row sit?"""
